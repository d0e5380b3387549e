"""Chooses the proved formula, and the coordinates, for each job on one curve."""
