"""Explains results to a person: as text, LaTeX or HTML."""
