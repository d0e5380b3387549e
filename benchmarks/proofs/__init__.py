"""The kernel proofs: their times, a sweep of moduli, and mutants."""
