"""Reading and writing examples, lexicons and tables, and the bundled samples."""
