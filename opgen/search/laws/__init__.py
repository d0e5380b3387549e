"""Finds the laws of low degree that meet a claim, and writes programs for them to search from."""
