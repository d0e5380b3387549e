"""Imports functions of public crates, proves and searches them, and writes one back."""
