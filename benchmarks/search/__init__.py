"""The search against published records."""
