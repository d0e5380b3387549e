"""Multiplications that put the Frobenius map in the place of doublings."""
