"""Bundled domains: a folder each, with its grammars and its executor."""
