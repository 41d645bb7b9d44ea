"""Train, load and run semantic parsers."""
