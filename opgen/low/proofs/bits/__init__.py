"""Domains that follow each bit of a word, for the kernels of GF(2^m) and GF(3^m)."""
