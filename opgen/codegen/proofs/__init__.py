"""Proves that a scalar multiplication returns k*P: see docs/loop-proofs.md."""
