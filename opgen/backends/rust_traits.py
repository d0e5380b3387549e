"""The constants, operators and standard traits of a Rust module's public types."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from opgen.backends.rust_bodies import type_name
from opgen.backends.templating import SOURCE_TEMPLATES, templates
from opgen.low import Struct, Unit
from opgen.low.linker import Definition
from opgen.low.tree import Function, Table

_TRAITS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "neg": "Neg"}


@dataclass(frozen=True)
class _Operator:
    """`right` is empty if it has one operand."""

    trait: str
    function: str
    result: str
    left: str
    right: str = ""


@dataclass(frozen=True)
class _PublicType:
    """All by printed name. The first constant is the default value."""

    name: str
    constants: Mapping[str, str]  # each with its table
    equal: str
    select: str
    conversions: list[tuple[str, str, str]]  # the source, the target and the function


def print_traits(unit: Unit, names: Mapping[Definition, str]) -> str:
    types = [_public_type(owner, roles, names) for owner, roles in unit.associated.items()]
    template = templates(SOURCE_TEMPLATES).get_template("traits.rs.j2")
    return template.render(operators=list(_operators(unit, names)), types=types).strip()


def _operators(unit: Unit, names: Mapping[Definition, str]) -> Iterator[_Operator]:
    latest = {(x, *(p.type for p in f.parameters)): f for x, f in unit.operators if x in _TRAITS}
    for (symbol, *_), function in latest.items():
        operands = [parameter.type for parameter in function.parameters]
        if all(isinstance(of, Struct) for of in operands):
            types = [type_name(of, names) for of in (function.results[0], *operands)]
            yield _Operator(_TRAITS[str(symbol)], names[function], *types)


def _public_type(
    owner: Struct, roles: Mapping[str, Function | Table], names: Mapping[Definition, str]
) -> _PublicType:
    functions = {role: x for role, x in roles.items() if isinstance(x, Function)}
    conversions = [
        (type_name(x.parameters[0].type, names), type_name(x.results[0], names), names[x])
        for role, x in functions.items()
        if role.startswith(("from_", "to_"))
    ]
    return _PublicType(
        names[owner],
        {role: names[x] for role, x in roles.items() if isinstance(x, Table)},
        names[functions["equal"]],
        names[functions["select"]],
        conversions,
    )
