"""The field of a curve file, and its elements."""

import re
from math import log2

from opgen.algebra.field import Element, Field, Modulus
from opgen.algebra.fields import finite_field, is_irreducible, normal_modulus
from opgen.algebra.primes import is_prime
from opgen.library.curves.numbers import read_polynomial, without_layout
from opgen.library.curves.table import Table

MAX_FIELD_BITS = 2048
FIELD_KEYS = ("p", "m", "modulus")


def read_field(table: Table, trusted: bool) -> Field:
    table.refuse_unknown(FIELD_KEYS)
    p = table.integer("p")
    if p < 2 or (p.bit_length() <= MAX_FIELD_BITS and not (trusted or is_prime(p))):
        raise table.error("p", "`p` is not prime", "give the characteristic as p, the degree as m")
    modulus = _modulus(table, p) if table.entries.get("modulus") else None
    degree = modulus[0][0] if modulus else 1
    m = table.integer("m") if "m" in table.entries else degree
    if m < 1 or min(m, MAX_FIELD_BITS + 1) * log2(p) > MAX_FIELD_BITS:
        cause = f"the field's size is not between 2 and 2^{MAX_FIELD_BITS}"
        raise table.error("m" if m != 1 else "p", cause, "check `p` and `m`")
    if m != degree:
        cause = f"the modulus has degree {degree}, but m is {m}" if modulus else "no `modulus`"
        remedy = f"list its terms as [exponent, coefficient], starting with [{m}, 1]"
        raise table.error("modulus" if modulus else "m", cause, remedy)
    if modulus and modulus[0][1] != 1:
        raise table.error("modulus", "the modulus is not monic", "make its first coefficient 1")
    if modulus and not (trusted or is_irreducible(p, modulus)):
        cause = f"the modulus is reducible over GF({p}), so it defines no field"
        raise table.error("modulus", cause, "check its exponents against the curve's standard")
    return finite_field(p, m, modulus)


def _modulus(table: Table, p: int) -> Modulus:
    """From [exponent, coefficient] pairs, bare exponents, or text such as "t^233 + t^74 + 1"."""
    value = table.get("modulus")
    terms = read_polynomial(value) if isinstance(value, str) else value
    remedy = "write it like [[233, 1], [74, 1], [0, 1]]"
    if isinstance(terms, list):
        pairs = [term if isinstance(term, list) else [term, 1] for term in terms]
        numbers = [[table.as_integer("modulus", x) for x in pair] for pair in pairs]
        if all(len(pair) == 2 and pair[0] >= 0 for pair in numbers):
            if len({exponent for exponent, _ in numbers}) < len(numbers):
                raise table.error("modulus", "the modulus repeats an exponent", remedy)
            if modulus := normal_modulus(p, numbers):
                return modulus
    raise table.error("modulus", "the modulus is not a list of terms", remedy)


def read_element(table: Table, key: str, value: object, field: Field) -> Element:
    """From its integer, a quotient of two, or text such as "t^5 + 2*t + 1" in an extension."""
    if field.m > 1 and isinstance(value, str) and (terms := _polynomial_in(table, key, value)):
        if max(exponent for exponent, _ in terms) >= field.m:
            raise table.error(key, f"`{key}` has degree {field.m} or more", "reduce it")
        return sum((field(c % field.p * field.p**n) for n, c in terms), field.zero)
    number = table.as_fraction(key, value)
    if max(abs(number.numerator), number.denominator) >= field.size:
        remedy = "an element is the integer sum(c_i * p^i), with each c_i below p"
        raise table.error(key, f"`{key}` is too large for {field}", remedy)
    size = field(abs(number.numerator)) / field(number.denominator)
    return size if number >= 0 else -size


def _polynomial_in(table: Table, key: str, text: str) -> list[list[int]] | None:
    """None for a number: text with no letter, with `p`, or in hexadecimal."""
    bare = without_layout(text).lower()
    if re.fullmatch("-?([1-9][0-9]?)?[a-f]", bare):
        cause = f"`{key}` could be a number, or a polynomial in `{bare[-1]}`"
        raise table.error(key, cause, "write a number in hexadecimal after 0x, a polynomial in t")
    is_number = re.search("p|(?<![0-9])0x[0-9a-f]", bare) or re.fullmatch("-?[0-9a-f]*|0x", bare)
    return read_polynomial(text) if re.search(r"[^\W\d]", bare) and not is_number else None
