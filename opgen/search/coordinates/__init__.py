"""Finds the coordinates that suit a workload: their weights, carried values and scalings."""
