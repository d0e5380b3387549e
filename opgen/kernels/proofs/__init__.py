"""Proves that each kernel meets its contract: see docs/kernel-proofs.md."""
