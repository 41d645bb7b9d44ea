"""Tokens, Lark files, and their compilation to integer arrays."""
