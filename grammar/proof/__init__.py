"""Entailment between formulas, decided by z3."""
