"""The machine's arithmetic as field kernels, so that `.low` algorithms load on it unchanged."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from opgen.algebra.field import Field
from opgen.ir.operations import Op
from opgen.kernels.interface import Kernels
from opgen.low import PORTABLE, Struct, Type, Value, overload, size, table, u8, u32
from opgen.low.routines import Primitive, parameters_of
from opgen.low.tree import Intrinsic

# The kernels that are one operation of a stage.
OPERATIONS = {
    op.value: op
    for op in (Op.ADD, Op.SUB, Op.NEG, Op.MUL, Op.SQUARE, Op.CUBE, Op.INVERSE, Op.SQRT, Op.CBRT)
} | {"trace": Op.TRACE, "half_trace": Op.HALF_TRACE, "third_trace": Op.THIRD_TRACE}


@dataclass(frozen=True, kw_only=True, eq=False)
class MachineKernels(Kernels):
    def __post_init__(self) -> None:
        """These have no bodies and no stored form to check: the tracer gives their meaning."""


def primitive(name: str, operands: list[Type], result: Type) -> Primitive:
    """One that only the tracer can run."""
    parameters = parameters_of({f"x{n}": of for n, of in enumerate(operands)})
    return Primitive(Intrinsic(name, parameters, (result,), _software_only))


def _software_only(*_: object) -> NoReturn:
    raise TypeError("the machine's elements have no bytes or words")


def machine_kernels(field: Field) -> Kernels:
    Element = Struct("Element", {"coefficients": u8[field.m]}, "")
    units: dict[str, Any] = {
        name: primitive(name, [Element] * (2 if op in (Op.ADD, Op.SUB, Op.MUL) else 1), Element)
        for name, op in OPERATIONS.items()
    }
    add, sub, neg, mul = (units[name] for name in ("add", "sub", "neg", "mul"))
    select = primitive("select", [u32, Element, Element], Element)
    is_zero = primitive("is_zero", [Element], u32)
    frobenius = primitive("frobenius", [Element, size], Element)

    def encode(value: int) -> list[list[int]]:
        return [(field(value).coefficients + [0] * field.m)[: field.m]]

    def constant(name: str, value: int) -> Value:
        return table(name, Element, encode(value))

    def multiple(k: int, a: Value) -> Any:
        return mul(a, constant("MULTIPLE", k % field.p))

    def power(a: Value, k: int) -> Any:
        if k < 0:
            return units["inverse"](power(a, -k))
        if k % field.p == 0:
            return frobenius(power(a, k // field.p), 1) if k else constant("ONE", 1)
        return mul(power(a, k - 1), a) if k > 1 else a

    for symbol, unit in (("+", add), ("-", sub), ("neg", neg), ("*", mul)):
        overload(symbol, unit)
    others: dict[Any, Callable[..., Any]] = {
        ("*", int, Element): multiple,
        ("**", Element, int): power,
        ("/", Element, Element): lambda a, b: mul(a, units["inverse"](b)),
    }
    Element.operators.update(others)
    return MachineKernels(
        **units,
        Element=Element,
        ELEMENT_FORM=None,  # type: ignore[arg-type]
        field=field,
        path=PORTABLE,
        BYTES=field.byte_length,
        ZERO=constant("ZERO", 0),
        ONE=constant("ONE", 1),
        constant=constant,
        encode=encode,
        multiple=multiple,
        power=power,
        times_constant=lambda a, name, value: mul(a, constant(name, value)),
        frobenius=lambda a, k: frobenius(a, k % field.m),
        select=select,
        cswap=lambda bit, a, b: (select(bit, b, a), select(bit, a, b)),
        is_zero=is_zero,
        equal=lambda a, b: is_zero(sub(a, b)),
        parity=_software_only,
        from_bytes=_software_only,
        to_bytes=_software_only,
    )
