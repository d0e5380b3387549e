"""Recoders: from a scalar to digits, in the generated code."""
