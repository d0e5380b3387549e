"""Primality and small factorisations."""

from flint import fmpz


def is_prime(n: int) -> bool:
    """The Baillie-PSW test: exact below 2^64, and no composite is known to pass it."""
    return n > 1 and bool(fmpz(n).is_probable_prime())


def split_twos(n: int) -> tuple[int, int]:
    """(s, d) with n = 2^s * d and d odd."""
    twos = (n & -n).bit_length() - 1
    return twos, n >> twos


def prime_factors(n: int) -> list[int]:
    """The distinct prime factors of a small n, in increasing order."""
    return sorted(int(prime) for prime, _ in fmpz(n).factor())
