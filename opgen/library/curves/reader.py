"""Reads the keys of a curve file into a curve."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from opgen.algebra.curve import WEIERSTRASS_KEYS, Curve, fit_weierstrass, suits
from opgen.algebra.encoding import decode_point
from opgen.algebra.field import Element, Field
from opgen.algebra.solver import Unsolved, Values, constants_system
from opgen.errors import InputError, suggest
from opgen.files import read_text
from opgen.ir.expression import value_of
from opgen.ir.model import LARGE, Model
from opgen.library import library, parse
from opgen.library.curves.checks import check_counts, check_point, find_cofactor, find_generator
from opgen.library.curves.fields import FIELD_KEYS, read_element, read_field
from opgen.library.curves.numbers import could_be_either_base, without_layout
from opgen.library.curves.table import AUTO, Table

_TEXT_KEYS = ("name", "source", "note", "aliases", "model")
_KEYS = (*_TEXT_KEYS, "field", *FIELD_KEYS, "order", "cofactor", "generator", "Gx", "Gy")
_VECTOR_KEYS = ("field_ops", "add", "mul", "pairing")
_SEC_KEYS = {"n": "order", "h": "cofactor", "G": "generator", "f": "modulus"}
# A Weierstrass curve takes the first of these models that it fits.
_WEIERSTRASS_MODELS = {2: ("binary",), 3: ("supersingular", "ternary"), LARGE: ("shortw",)}
_MOST_AMBIGUOUS = 8


def read_curve(text: str, path: Path, models: Iterable[Model] = (), trusted: bool = False) -> Curve:
    """The file may name one of `models`. `trusted` skips the slow checks."""
    table = Table.parse(text, path)
    return _curve(table, models, trusted=True) if trusted else read_table(table, models)


def read_table(table: Table, models: Iterable[Model] = ()) -> Curve:
    """Bare digits are decimal. If that gives no curve, the error says which could be meant."""
    models = tuple(models)
    try:
        return _curve(table, models)
    except InputError as error:
        fault = error
    ambiguous = list(_ambiguous(table.entries, ""))[:_MOST_AMBIGUOUS]
    for chosen in [[pair] for pair in ambiguous] + [ambiguous] * (len(ambiguous) > 1):
        texts = {text for _, text in chosen}
        entries = {key: _in_hexadecimal(value, texts) for key, value in table.entries.items()}
        try:
            _curve(replace(table, entries=entries), models)
        except InputError:
            continue
        key = chosen[0][0]
        cause = f"`{key}` could be decimal or hexadecimal, and as decimal it gives no valid curve"
        raise table.error(key, cause, "write 0x before it")
    for key, text in ambiguous:
        if text.startswith("0") or re.search(r"[\s:]", text):
            remedy = f"{fault.remedy}; `{key}` was read as decimal, and hexadecimal needs 0x"
            raise InputError(fault.cause, remedy, fault.location)
    raise fault


def _ambiguous(value: object, key: str) -> Iterator[tuple[str, str]]:
    """The texts in `value` that are numbers in both bases, each with its key."""
    if isinstance(value, str) and could_be_either_base(value):
        yield key, value
    elif isinstance(value, list):
        yield from ((key, x) for x in value if isinstance(x, str) and could_be_either_base(x))
    elif isinstance(value, dict) and key in ("", "field", "parameters", "generator", "G"):
        for inner in (name for name in value if name not in (*_TEXT_KEYS, *_VECTOR_KEYS, key)):
            yield from _ambiguous(value[inner], inner)


def _in_hexadecimal(value: object, texts: set[str], depth: int = 0) -> object:
    if isinstance(value, list) and not depth:
        return [_in_hexadecimal(x, texts, 1) for x in value]
    if isinstance(value, dict) and not depth:
        return {key: _in_hexadecimal(x, texts, 1) for key, x in value.items()}
    return f"0x{value}" if isinstance(value, str) and value in texts else value


def _curve(table: Table, models: Iterable[Model], trusted: bool = False) -> Curve:
    model = _named_model(table, models) if "model" in table.entries else None
    own_keys = ("parameters", *model.constants.names) if model else (*WEIERSTRASS_KEYS, "a", "b")
    if not model and "parameters" in table.entries:
        raise table.error("parameters", "`parameters` belong to a model", "name a `model`")
    table.refuse_unknown((*_KEYS, *own_keys, *_SEC_KEYS, *_VECTOR_KEYS))
    table = table.renamed({old: new for old, new in _SEC_KEYS.items() if old not in own_keys})
    field = read_field(_field_table(table, own_keys), trusted)
    table = replace(table, p=field.p)
    model, parameters = (model, _parameters(table, model, field)) if model else _fit(table, field)
    order = table.integer("order")
    is_open = table.get("cofactor") == AUTO
    curve = Curve(
        name=table.string("name") or table.path.stem,
        field=field,
        model=model,
        parameters=parameters,
        order=order,
        cofactor=find_cofactor(table, field.size, order) if is_open else table.integer("cofactor"),
        generator=(field.zero,) * len(model.coordinates),
        source=table.string("source"),
    )
    if table.entries.get("generator") == AUTO:
        source = "; ".join(filter(None, [curve.source, "generator found by opgen"]))
        generator = find_generator(table, curve)
        curve = replace(curve, generator=generator, source=source, is_generator_found=True)
    else:
        curve = replace(curve, generator=_generator(table, curve))
    if not trusted:
        check_point(table, curve)
        check_counts(table, curve)
    return curve


def _field_table(table: Table, own_keys: tuple[str, ...]) -> Table:
    """The field's keys may stand under `field`, or among the others as in SEC 2."""
    loose = {key: x for key, x in table.entries.items() if key in {*FIELD_KEYS} - {*own_keys}}
    if not loose:
        return table.table("field")
    inner = table.table("field").entries if "field" in table.entries else {}
    for key in loose.keys() & inner.keys():
        raise table.error(key, f"`{key}` is given twice", "keep one")
    return replace(table, entries=inner | loose)


def _generator(table: Table, curve: Curve) -> tuple[Element, ...]:
    names, keys = curve.model.coordinates, ["Gx", "Gy"]
    if table.entries.keys() & keys:
        if "generator" in table.entries:
            raise table.error("generator", "the generator is given twice", "keep one")
        generator: object = [table.get(key) for key in keys]
    else:
        generator, keys = table.get("generator"), ["generator"] * len(names)
    if isinstance(generator, str):
        return _decoded_generator(table, generator, curve)
    if isinstance(generator, dict) and generator.keys() == set(names):
        generator = [generator[name] for name in names]
    if not isinstance(generator, list) or len(generator) != len(names):
        remedy = f"write it as [{', '.join(names)}]"
        raise table.error(keys[0], "the generator is not a list of coordinates", remedy)
    pairs = zip(keys, generator, strict=True)
    return tuple(read_element(table, key, value, curve.field) for key, value in pairs)


def _decoded_generator(table: Table, text: str, curve: Curve) -> tuple[Element, ...]:
    """From SEC 1's bytes, or X9.62's hybrid form, which has both coordinates after 06 or 07."""
    digits = re.sub("^0[67]", "04", without_layout(text).lower().removeprefix("0x"))
    cause = "it is not a list of coordinates, nor bytes in hexadecimal"
    if re.fullmatch("([0-9a-f]{2})+", digits):
        try:
            if point := decode_point(curve, bytes.fromhex(digits)):
                return point
            cause = "it is the neutral element"
        except ValueError as error:
            cause = str(error)
    size = curve.field.byte_length
    remedy = f'write 04 and then {size} bytes for each coordinate, or [x, y], or "{AUTO}"'
    raise table.error("generator", f"the generator is wrong: {cause}", remedy)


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
    known = {name: read_element(table, name, value, field) for name, value in given.items()}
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
    if _is_singular(model, field, values):
        cause = "the curve is singular: its discriminant is zero"
        raise table.error(next(iter(given), "model"), cause, "check the parameters")
    return values


def _is_singular(model: Model, field: Field, parameters: Values) -> bool:
    """As far as a Weierstrass form tells. The EFD's models exclude no parameters themselves."""
    form = model.weierstrass_form
    stated = form.coefficients if form else model.weierstrass and (1, *model.weierstrass)
    if not stated:
        return False
    try:
        a0, a1, a2, a3, a4, a6 = (value_of(x, field, parameters) for x in stated)
    except ZeroDivisionError:
        return True
    monic = a0 * a1, a0 * a2, a0**2 * a3, a0**2 * a4, a0**3 * a6
    return fit_weierstrass(_library_model("weierstrass", field), monic) is None


def _library_model(name: str, field: Field) -> Model:
    """In the field's characteristic: the general Weierstrass law holds in all."""
    document = library().document(library().model_files[name])
    model = next(d for d in document.scope.definitions if isinstance(d, Model))
    return model if field.p > 3 or model.characteristic else replace(model, characteristic=field.p)


def _fit(table: Table, field: Field) -> tuple[Model, Values]:
    """The model of a curve that is given by its Weierstrass coefficients, or SEC 1's a and b."""
    if "a" in table.entries and field.p == 3:
        cause = "in characteristic 3, `a` could be the coefficient of x^2 or of x"
        raise table.error("a", cause, "call it `a2` or `a4`")
    if field.p == 2 and {"a", "b"}.intersection(table.entries):
        table = replace(table, entries={"a1": 1} | table.entries)
    table = table.renamed({"a": "a2" if field.p == 2 else "a4", "b": "a6"})
    coefficients = tuple(
        read_element(table, key, table.entries.get(key, 0), field) for key in WEIERSTRASS_KEYS
    )
    for name in (*_WEIERSTRASS_MODELS[field.p if field.p <= 3 else LARGE], "weierstrass"):
        model = _library_model(name, field)
        if parameters := fit_weierstrass(model, coefficients):
            return model, parameters
    cause = "the curve is singular: its discriminant is zero"
    raise table.error("a6", cause, f"check {', '.join(WEIERSTRASS_KEYS)}")
