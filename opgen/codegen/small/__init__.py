"""`--profile small`: multiplications that run their formulas from tables of register indices."""
