"""Formulas as C and Rust: read from other people's source, which is never run, and written back."""
