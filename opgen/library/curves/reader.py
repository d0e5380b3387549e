"""Reads a curve file, and refuses a curve that is not what the file says."""

import re
from collections.abc import Iterable
from dataclasses import replace
from math import log2
from pathlib import Path
from random import Random

from opgen.algebra.curve import WEIERSTRASS_KEYS, Curve, fit_weierstrass, suits
from opgen.algebra.field import Element, Field, Modulus
from opgen.algebra.fields import finite_field, is_irreducible, normal_modulus
from opgen.algebra.primes import is_prime
from opgen.algebra.solver import Unsolved, Values, constants_system
from opgen.errors import suggest
from opgen.files import read_text
from opgen.ir.model import LARGE, Model
from opgen.library import library, parse
from opgen.library.curves.table import Table

MAX_FIELD_BITS = 2048

_KEYS = ("name", "source", "note", "field", "order", "cofactor", "generator")
_VECTOR_KEYS = ("field_ops", "add", "mul", "pairing")
_MONOMIAL = re.compile(r"([+-]?)([0-9]{0,700})\*?(?:([^\W\d])(?:\^([0-9]{1,6}))?)?(?=[+-]|$)")
_HEXADECIMAL = re.compile(r"\s*-?(0[xX])?[0-9a-fA-F\s]*")  # so `3f` is never 3 times f
# A Weierstrass curve takes the first of these models that it fits.
_WEIERSTRASS_MODELS = {2: ("binary",), 3: ("supersingular", "ternary"), LARGE: ("shortw",)}
_COFACTOR_TRIALS = 16


def read_curve(text: str, path: Path, models: Iterable[Model] = (), trusted: bool = False) -> Curve:
    """The file may name one of `models`. `trusted` skips the slow checks."""
    table = Table.parse(text, path)
    model = _named_model(table, models) if "model" in table.entries else None
    own_keys = ("model", "parameters", *model.constants.names) if model else WEIERSTRASS_KEYS
    if not model and {"a", "b", "parameters"}.intersection(table.entries):
        hint = "give a1, a2, a3, a4 and a6, or name a `model` and its `parameters`"
        table.refuse_unknown((*_KEYS, *own_keys, *_VECTOR_KEYS), hint)
    table.refuse_unknown((*_KEYS, *own_keys, "model", *_VECTOR_KEYS))
    field = _field(table.table("field"), trusted)
    model, parameters = (model, _parameters(table, model, field)) if model else _fit(table, field)
    generator = table.get("generator")
    if isinstance(generator, dict) and generator.keys() == set(model.coordinates):
        generator = [generator[name] for name in model.coordinates]
    if not isinstance(generator, list) or len(generator) != len(model.coordinates):
        remedy = f"write it as [{', '.join(model.coordinates)}]"
        raise table.error("generator", "the generator is not a list of coordinates", remedy)
    curve = Curve(
        name=table.string("name") or path.stem,
        field=field,
        model=model,
        parameters=parameters,
        order=table.integer("order"),
        cofactor=table.integer("cofactor"),
        generator=tuple(_element(table, "generator", value, field) for value in generator),
        source=table.string("source"),
    )
    if not trusted:
        _check_generator(table, curve)
        _check_cofactor(table, curve)
    return curve


def _field(table: Table, trusted: bool) -> Field:
    table.refuse_unknown(("p", "m", "modulus"))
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
    terms = _read_polynomial(value) if isinstance(value, str) else value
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


def _read_polynomial(text: str) -> list[list[int]] | None:
    text = re.sub(r"[\s{}]", "", text).replace("−", "-").replace("**", "^")
    if len(set(filter(str.isalpha, text))) > 1:
        return None
    terms, position = [], 0
    while position < len(text):
        found = _MONOMIAL.match(text, position)
        if not found or not (found[2] or found[3]):
            return None
        terms.append([int(found[4] or 1) if found[3] else 0, int(found[1] + (found[2] or "1"))])
        position = found.end()
    return terms


def _element(table: Table, key: str, value: object, field: Field) -> Element:
    """From its integer, or in an extension field from text such as "t^5 + 2*t + 1"."""
    is_text = field.m > 1 and isinstance(value, str) and not _HEXADECIMAL.fullmatch(value)
    if is_text and (terms := _read_polynomial(str(value))):
        if max(exponent for exponent, _ in terms) >= field.m:
            raise table.error(key, f"`{key}` has degree {field.m} or more", "reduce it")
        if any(exponent for exponent, _ in terms):
            return sum((field(c % field.p * field.p**n) for n, c in terms), field.zero)
    number = table.as_integer(key, value)
    if abs(number) >= field.size:
        remedy = "an element is the integer sum(c_i * p^i), with each c_i below p"
        raise table.error(key, f"`{key}` is too large for {field}", remedy)
    return field(number) if number >= 0 else -field(-number)


def _named_model(table: Table, further: Iterable[Model]) -> Model:
    """A model by name, or the last one that an .op file defines."""
    name = table.string("model")
    if name.endswith(".op"):
        path = table.path.parent / name.replace("\0", "")
        definitions = parse(read_text(path), str(path)).scope.definitions
        models = [definition for definition in definitions if isinstance(definition, Model)]
        if not models:
            raise table.error("model", f"{name} defines no model", "add a `model` block to it")
        return models[-1]
    known = {model.name: model for model in (*library().models(), *further)}
    if name not in known:
        remedy = suggest(name, known, f"choose from {', '.join(known)}, or name an .op file")
        raise table.error("model", f"there is no model `{name}`", remedy)
    return known[name]


def _parameters(table: Table, model: Model, field: Field) -> Values:
    if not suits(model.characteristic, field):
        cause = f"`{model.name}` curves do not lie over {field}"
        raise table.error("model", cause, "check `model` and `p`")
    given = {name: table.entries[name] for name in model.constants.names if name in table.entries}
    if "parameters" in table.entries:
        inner = table.table("parameters")
        inner.refuse_unknown([name for name in model.constants.names if name not in given])
        given |= inner.entries
    known = {name: _element(table, name, value, field) for name, value in given.items()}
    try:
        values = constants_system(model.constants).consequences(field, known, Random(0))
    except Unsolved as failure:
        fault = "is singular" if failure.negated else "is not in its model"
        cause = f"the curve {fault}: `{model.name}` needs `{failure}`"
        raise table.error(next(iter(given), "model"), cause, "check the parameters") from None
    for name in model.constants.names:
        if name not in values or (name in model.constants.signs and name not in known):
            cause = f"the parameter `{name}` is missing"
            raise table.error("model", cause, "give it under `parameters`")
    return values


def _fit(table: Table, field: Field) -> tuple[Model, Values]:
    """The model of a curve that is given by its Weierstrass coefficients."""
    coefficients = tuple(
        _element(table, key, table.entries.get(key, 0), field) for key in WEIERSTRASS_KEYS
    )
    characteristic = field.p if field.p <= 3 else LARGE
    for name in (*_WEIERSTRASS_MODELS[characteristic], "weierstrass"):
        document = library().document(library().model_files[name])
        model = next(d for d in document.scope.definitions if isinstance(d, Model))
        if model.characteristic != characteristic:
            model = replace(model, characteristic=characteristic)  # the general law holds in all
        if parameters := fit_weierstrass(model, coefficients):
            return model, parameters
    cause = "the curve is singular: its discriminant is zero"
    raise table.error("a6", cause, f"check {', '.join(WEIERSTRASS_KEYS)}")


def _check_generator(table: Table, curve: Curve) -> None:
    if not curve.group.contains(curve.generator):
        remedy = "check its coordinates, the curve's coefficients and the modulus"
        raise table.error("generator", "the generator is not on the curve", remedy)
    if curve.generator == curve.group.neutral:
        raise table.error("generator", "the generator is the neutral element", "give another")
    if not is_prime(curve.order):
        remedy = "give the generator's prime order, and the rest of the point count as `cofactor`"
        raise table.error("order", "the order is not prime", remedy)
    if curve.order > 2 * curve.field.size + 1 or not curve.in_subgroup(curve.generator):
        cause = "the order is wrong: order * generator is not the neutral element"
        raise table.error("order", cause, "check `order` and `generator`")


def _check_cofactor(table: Table, curve: Curve) -> None:
    size, points = curve.field.size, curve.order * curve.cofactor
    if (size + 1 - points) ** 2 > 4 * size:
        cause = "the cofactor is wrong: order * cofactor is outside the Hasse interval"
        likely = (size + 1 + curve.order // 2) // curve.order
        raise table.error("cofactor", cause, f"try {likely}")
    if curve.order**2 > 16 * size:
        return  # only one multiple of the order lies in the interval
    rng, group = Random(0), curve.group
    for _ in range(_COFACTOR_TRIALS):
        try:
            multiple = group.multiply(points, group.random_point(rng))
        except ArithmeticError:
            continue
        if multiple != group.neutral:
            cause = "the cofactor is wrong: order * cofactor does not annihilate every point"
            raise table.error("cofactor", cause, "count the curve's points again")
