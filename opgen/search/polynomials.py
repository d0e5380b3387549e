"""FLINT's polynomials in several variables, over the integers or over GF(2) or GF(3)."""

from typing import Any

from flint import fmpz_mpoly_ctx, nmod_mpoly_ctx

from opgen.ir.model import LARGE

Polynomial = Any  # an fmpz_mpoly or an nmod_mpoly; neither can be hashed, but its text can


def polynomial_ring(characteristic: int, variables: int) -> Any:
    names = tuple(f"v{index}" for index in range(variables))
    if characteristic == LARGE:
        return fmpz_mpoly_ctx.get(names, "lex")
    return nmod_mpoly_ctx.get(names, modulus=characteristic)
