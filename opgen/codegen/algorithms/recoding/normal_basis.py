"""A normal basis of GF(3^m), in which cubing only rotates the coordinates."""

from functools import cache
from random import Random

from opgen.algebra.field import Element, Field

_MODULO_THREE = bytes(n % 3 for n in range(256))


@cache
def normal_basis(field: Field) -> tuple[list[Element], list[Element]]:
    """The basis, and the coordinates in it of 1, t, t^2, ..., each as an element's coefficients."""
    rng = Random(0)
    while True:
        basis = [field.random(rng)]
        for _ in range(field.m - 1):
            basis.append(field.frobenius(basis[-1]))
        if inverse := _inverse([element.coefficients for element in basis]):
            return basis, [field.from_coefficients(list(row)) for row in inverse]


def _inverse(matrix: list[list[int]]) -> list[bytes] | None:
    """By Gauss and Jordan's elimination over GF(3), with a byte for each entry."""
    m = len(matrix)
    rows = [
        bytes(row).ljust(m + i, b"\0") + b"\1".ljust(m - i, b"\0") for i, row in enumerate(matrix)
    ]

    def combined(row: bytes, multiple: int, other: int) -> bytes:
        return (int.from_bytes(row) + multiple * other).to_bytes(2 * m).translate(_MODULO_THREE)

    for column in range(m):
        found = next((i for i in range(column, m) if rows[i][column]), None)
        if found is None:
            return None
        pivot = combined(b"", rows[found][column], int.from_bytes(rows[found]))
        rows[found] = rows[column]
        packed = int.from_bytes(pivot)
        rows = [combined(row, 3 - row[column], packed) if row[column] else row for row in rows]
        rows[column] = pivot
    return [row[m:] for row in rows]
