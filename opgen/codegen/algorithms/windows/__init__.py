"""Multiplications by signed windows, which suit any curve."""
