"""Turns chosen formulas into the low-level form: their functions, points and encodings."""
