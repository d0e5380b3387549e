"""Formulas over the lanes of a wide element, where their cost is their rounds of products."""
