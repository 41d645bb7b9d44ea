"""The command line: one thin command a file, and all terminal rendering."""
