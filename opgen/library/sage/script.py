"""Puts statements, their sample inputs and their fields into the script's template."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random

from jinja2 import StrictUndefined, Template

from opgen.algebra.field import Field
from opgen.algebra.instances import Sampler
from opgen.algebra.judge import output_points
from opgen.errors import InputError
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE, Kind
from opgen.ir.operations import FUNCTIONS
from opgen.library.sage.notation import Sage
from opgen.library.sage.statement import Statement, affine_names

_SAMPLES = 3
_ATTEMPTS = 40
_TEMPLATE = Path(__file__).with_name("script.sage.j2")


def format_sage(formulas: Sequence[Formula]) -> str:
    text = _TEMPLATE.read_text(encoding="utf-8")
    template: Template = Template(text, undefined=StrictUndefined, trim_blocks=True)
    return template.render(statements=list(map(_facts, formulas)))


def _facts(formula: Formula) -> dict[str, object]:
    statement, p = Statement(formula), formula.characteristic
    calls = any(f"run.{op.value}(" in line for op in FUNCTIONS for line in statement.lines)
    is_rational = not (calls or statement.guessed)
    facts: dict[str, object] = {
        "name": formula.full_name,
        "lines": statement.lines,
        "unknowns": list(map(Sage(formula).name, statement.unknowns)),
        "prime_field": is_rational and ("QQ" if p == LARGE else f"GF({p})"),
        "samples": [],
    }
    if formula.space.kind is not Kind.TOWER:
        sampler = Sampler(formula, Random(0))
        facts["samples"] = list(islice(_samples(sampler, statement), _SAMPLES))
        facts["sample_field"] = _spelt(sampler.field)
    if not (facts["samples"] or is_rational):
        cause = f"a Sage script can neither prove `{formula.name}` nor test it"
        raise InputError(cause, "prove it with `opgen verify`", formula.location)
    return facts


def _samples(sampler: Sampler, statement: Statement) -> Iterator[list[int]]:
    formula = sampler.formula
    for _ in range(_ATTEMPTS):
        with suppress(ArithmeticError):
            instance = sampler.instance()
            values = instance.values | instance.hidden
            for port in (*formula.inputs, *formula.hidden):
                values |= zip(affine_names(port), instance.points[port.name] or (), strict=True)
            points = output_points(instance) if statement.guessed else ()
            for port, point in zip(formula.outputs, points, strict=False):
                values |= zip((f"_{x}" for x in affine_names(port)), point or (), strict=False)
            yield [int(values[name]) for name in statement.unknowns]


def _spelt(field: Field) -> str:
    if not field.modulus:
        return f"GF({field.p})"
    modulus = " + ".join(f"{c}*x^{exponent}" for exponent, c in field.modulus)
    return f'GF({field.p}^{field.m}, "t", modulus=GF({field.p})["x"]("{modulus}"))'
