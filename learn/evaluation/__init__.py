"""Scoring a model on examples, and the page that reports it."""
