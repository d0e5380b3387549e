"""Multiplications that halve or third points, alone or beside another thread."""
