"""Arithmetic on the integers that are known at generation time."""


def ceil_div(n: int, divisor: int) -> int:
    return (n + divisor - 1) // divisor
