"""Writes a formula as an EFD source file, or as three-operand code."""

import re
from collections.abc import Iterable

from opgen.dsl.efd import OPERATIONS
from opgen.errors import InputError
from opgen.ir.claim import role
from opgen.ir.expression import Apply, Equation, Expression, names_in, parts_of
from opgen.ir.formula import Formula, Port
from opgen.ir.nesting import statements
from opgen.ir.notation import POWER, PRODUCT, Notation
from opgen.ir.operations import FUNCTIONS, Op
from opgen.ir.program import is_anonymous


class _Renaming(Notation):
    """The EFD's names are letters and digits, and its points have fixed numbers."""

    def __init__(self, formula: Formula, fixed: dict[str, str], names: Iterable[str]) -> None:
        self.constants = formula.constants.names
        self._names = dict(fixed)
        taken = set(fixed.values())
        # Plain names go first, so that they stay as their author wrote them.
        for name in sorted(dict.fromkeys([*self.constants, *names]), key=lambda n: "_" in n):
            stem = "t" if is_anonymous(name) else name.replace("_", "")
            chosen, number = "t0" if is_anonymous(name) else stem, 0
            while name not in fixed and chosen in taken:
                number += 1
                chosen = f"{stem}{number}" if is_anonymous(name) else f"{stem}v{number}"
            taken.add(self._names.setdefault(name, chosen))

    def name(self, name: str) -> str:
        return self._names.get(name, name)


class _EfdNotation(_Renaming):
    def product(self, left: Expression, right: Expression) -> str:
        """Juxtaposition, which the EFD groups from the right."""
        is_coefficient = _is_product(left) and set(names_in(left)) <= set(self.constants)
        first = self.expression(left, PRODUCT if is_coefficient and _is_flat(left) else POWER)
        return f"{first} {self.expression(right, PRODUCT if _is_product(right) else POWER)}"

    def power(self, base: Expression, exponent: int) -> str:
        return (
            super().power(base, exponent) if exponent >= 0 else f"(1/{self.power(base, -exponent)})"
        )


def _is_product(expression: Expression) -> bool:
    return isinstance(expression, Apply) and expression.op is Op.MUL


def _is_flat(product: Expression) -> bool:
    return all(_is_product(part) or isinstance(part, str | int) for part in parts_of(product))


def format_efd(formula: Formula) -> str:
    """A file that can stand in the EFD's folder for these coordinates and this operation."""
    lines = statements(formula.program)
    notation = _EfdNotation(formula, _efd_numbering(formula), (name for name, _ in lines))
    own = formula.own_constants
    assumptions = [
        *own.assumptions,
        *(Equation(Apply(Op.SQUARE, (sign,)), 1) for sign in own.signs),
        *formula.conditions,
    ]
    # The format cannot exclude a characteristic, except by naming the reciprocal.
    excluded = [abs(n) for n in own.nonzero if isinstance(n, int)]
    source = " ".join("; ".join(filter(None, (formula.source, formula.note))).split())
    text = [
        *([f"source {source}"] if source else []),
        *(f"parameter {notation.name(name)}" for name in own.names),
        *(f"parameter recip{n}\nassume {n} recip{n} = 1" for n in excluded),
        *(f"assume {notation.equation(assumption)}" for assumption in assumptions),
        *(f"compute {notation.equation(Equation(name, value))}" for name, value in lines),
    ]
    return "\n".join(text) + "\n"


def _efd_numbering(formula: Formula) -> dict[str, str]:
    operation = next((o for o in OPERATIONS.values() if o.role == role(formula)), None)
    ports = (*formula.inputs, *formula.outputs)
    if operation is None:
        cause = f"the EFD has no folder for what `{formula.name}` computes"
    elif any(port.space != formula.space for port in ports) or formula.scalars:
        cause = f"`{formula.name}` has operands in other coordinates, which the EFD cannot say"
    elif functions := [step.op for step in formula.program.steps if step.op in FUNCTIONS]:
        cause = f"`{formula.name}` uses `{functions[0].value}`, which the EFD lacks"
    else:
        numbers = operation.inputs + operation.outputs
        renumbered = (Port(f"P{number}", ports[0].space) for number in numbers)
        pairs = zip(ports, renumbered, strict=True)
        return {
            a: b for old, new in pairs for a, b in zip(old.variables, new.variables, strict=True)
        }
    raise InputError(cause, "use `--format op` or `--format op3`", formula.location)


def format_op3(formula: Formula) -> str:
    """One operation a line, and no declarations."""
    program = formula.program
    fixed = {name: name for name in (*program.inputs, *program.outputs)}
    notation = _Renaming(formula, fixed, (step.target for step in program.steps))
    lines = []
    for step in program.steps:
        value = step.operands[0] if step.op is Op.COPY else Apply(step.op, step.operands)
        text = notation.equation(Equation(step.target, value))
        lines.append(re.sub(r" ([+-]) ", r"\1", text).replace("=-", "= -"))
    return "\n".join(lines) + "\n"
