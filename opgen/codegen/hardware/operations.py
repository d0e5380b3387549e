"""The operations of an accelerator: which a request asks for, and the task of each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from opgen.algebra.field import Field
from opgen.codegen.algorithms import ladder, pairing
from opgen.codegen.algorithms.registry import algorithm_named
from opgen.codegen.hardware.kernels import machine_kernels
from opgen.codegen.hardware.recording import Recording
from opgen.codegen.hardware.tracing import Tracer
from opgen.codegen.lowering.context import Context
from opgen.codegen.request import Request
from opgen.codegen.selection.chosen import Proved
from opgen.codegen.selection.selector import Selector
from opgen.codegen.selection.workload import Workload
from opgen.errors import InputError
from opgen.ir.cost import CostModel
from opgen.ir.microcode import Machine, Recoding, Task

MILLER_LOOP = "Miller loop"
PAIRINGS = {
    "eta_t": "the reduced eta_T pairing",
    "tate": "the modified Tate pairing",
    "eta_t_with_roots": "the reduced eta_T pairing, by the loop with cube roots",
}

_DIGITS = {2: 8, 3: 3}
# A sum or a Frobenius power takes a cycle or two, and a root takes m - 1 powers.
_WEIGHTS = "D=1,A=0.03,N=0,I=15,R=6,H=6,T=6"
_WEIGHTS_BY_CHARACTERISTIC = {2: "S=0.03,C=1", 3: "S=1,C=0.03"}
_SECTIONS = dict.fromkeys(
    ("pairing_miller", "pairing_miller_with_roots"), (MILLER_LOOP, "final exponentiation")
)
_ALWAYS_ADD = Workload("always-add", {"double": 1, "mixed-add": 1})


@dataclass(frozen=True)
class Operation:
    """`kind` is `mul`, `pairing` or `formula`."""

    kind: str
    summary: str
    task: Task
    recoding: Recoding | None = None


def machine_for(field: Field, multipliers: int | None, digit: int | None) -> Machine:
    if field.m == 1 or field.p > 3:
        kind = "a prime field" if field.m == 1 else f"of characteristic {field.p}"
        cause = f"the accelerator works in GF(2^m) and GF(3^m), and {field} is {kind}"
        raise InputError(cause, "choose a binary or ternary field, or C or Rust")
    if digit and digit > field.m:
        cause = f"an element of {field} has {field.m} coefficients, fewer than `--digit {digit}`"
        raise InputError(cause, f"choose from 1 to {field.m}")
    return Machine(field.p, field.m, multipliers or 1, digit or min(_DIGITS[field.p], field.m))


def context_for(request: Request) -> Context:
    field = request.curve.field
    weights = f"{_WEIGHTS},{_WEIGHTS_BY_CHARACTERISTIC[field.p]}"
    cost_model = CostModel.parse(request.cost, field.p, weights)
    selector = Selector(request.curve, cost_model, request.inputs, request.pinned)
    return Context(selector, machine_kernels(field))


def of_curve(request: Request, context: Context) -> dict[str, Callable[[], Operation]]:
    """The scalar multiplications, named as in C, and the pairings."""
    found: dict[str, Callable[[], Operation]] = {}
    has_ladder = not algorithm_named("ladder").unmet(request.curve)
    for n, algorithm in enumerate(dict.fromkeys(request.algorithms or ["ladder" * has_ladder])):
        name = f"mul_{algorithm}" if n else "mul"
        if algorithm == "atomic":
            found[f"{name}_vartime"] = partial(_atomic, context, f"{name}_vartime", request.plan)
        elif algorithm in ("ladder", ""):
            found[name] = partial(_regular, context, name, has_ladder)
        else:
            remedy = "choose `ladder` or `atomic`, or leave `--algorithm` out for a regular one"
            raise InputError(f"the accelerator cannot run `{algorithm}`", remedy)
    for name in PAIRINGS if request.pairing else ():
        found[name] = partial(_pairing, context, name)
    return found


def of_formula(name: str, proved: Proved) -> Operation:
    formula, recording = proved.formula, Recording(proved.curve.field)
    recording.title = "formula"
    operands = [recording.variable(x) for x in formula.program.inputs]
    results = recording.run(formula.program, operands, proved.constants)
    task = recording.task(name, operands, dict(zip(formula.program.outputs, results, strict=True)))
    return Operation("formula", f"the formula {formula.full_name}, at {proved.cost}", task)


def _regular(context: Context, name: str, has_ladder: bool) -> Operation:
    bits = context.curve.order.bit_length()
    if has_ladder:
        module, method = ladder.load_ladder(context, bits), "a Montgomery ladder"
    else:
        source = Path(__file__).with_name("always_add.low")
        module = context.load(source, G=context.points(_ALWAYS_ADD))
        method = "a doubling and an addition for each bit"
    tracer = Tracer(context.F)
    tracer.recording.title = "multiplication"
    tracer.hooks[context.scalars.bit.specialise().function] = tracer.scalar_bit
    task = tracer.task(name, module.multiply.specialise().function, bits)
    return Operation("mul", f"scalar * P, by {method}", task)


def _atomic(context: Context, name: str, argument: str) -> Operation:
    # Z3 is slow to load, and no other operation needs it.
    from opgen.codegen.hardware.atomic import atomic_task

    task, plan, roles = atomic_task(context, name, argument or None)
    summary = f"scalar * P, in atomic blocks {' then '.join(plan.patterns)} (plan {plan.name})"
    recoding = Recoding(context.curve.order, roles.is_left_to_right, roles.tripling is not None)
    return Operation("mul", summary, task, recoding)


def _pairing(context: Context, name: str) -> Operation:
    exported: Any = pairing.exports(context)[name]
    task = Tracer(context.F, _SECTIONS).task(name, exported.specialise().function)
    return Operation("pairing", f"{PAIRINGS[name]} of P and Q", task)
