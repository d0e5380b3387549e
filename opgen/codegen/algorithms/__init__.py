"""Scalar multiplications and the pairing, in the low-level form, over proved formulas."""
