"""A normal basis of GF(3^m), in which cubing only rotates the coordinates."""

from functools import cache
from random import Random

from flint import nmod_mat

from opgen.algebra.field import Element, Field


@cache
def normal_basis(field: Field) -> tuple[list[Element], list[Element]]:
    """The basis, and the coordinates in it of 1, t, t^2, ..., each as an element's coefficients."""
    rng = Random(0)
    while True:
        basis = [field.random(rng)]
        for _ in range(field.m - 1):
            basis.append(field.frobenius(basis[-1]))
        matrix = nmod_mat([element.coefficients for element in basis], field.p)
        if matrix.rank() == field.m:
            rows = matrix.inv().tolist()
            return basis, [field.from_coefficients(list(map(int, row))) for row in rows]
