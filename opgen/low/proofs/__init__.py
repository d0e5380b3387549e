"""Domains of the evaluator in which one run covers every input."""
