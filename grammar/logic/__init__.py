"""Lambda terms, their reduction and their notations."""
