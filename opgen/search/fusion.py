"""Joins formulas that run one after another into one, so that a search can find what they share."""

from collections.abc import Callable, Sequence
from itertools import chain

from opgen.errors import InputError
from opgen.ir.claim import combination, signature
from opgen.ir.cost import CostModel
from opgen.ir.expression import Apply, Equation, Expression, renamed
from opgen.ir.formula import Formula, Port, inherited_constants
from opgen.ir.model import Constants
from opgen.ir.nesting import as_printed
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Program, ProgramBuilder
from opgen.search.optimize import Result, optimize
from opgen.search.options import Options
from opgen.search.terms import spelt_term
from opgen.verify import require_proof


def fuse(
    formulas: Sequence[Formula],
    model: CostModel,
    options: Options | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> list[Result]:
    """One search for the order given, and one for its reverse if that computes the same.

    The cheaper result comes first. Meeting the target ends both.
    """
    for formula in formulas:
        require_proof(formula)
    orders = [compose(formulas)]
    if list(formulas) != list(reversed(formulas)) and all(len(x.inputs) == 1 for x in formulas):
        try:
            reverse = compose(formulas[::-1])
        except InputError:
            reverse = None
        if reverse and _job(reverse) == _job(orders[0]):
            orders.append(reverse)
    options = (options or Options()).shared_among(len(orders))
    results: list[Result] = []
    for order in orders:
        results.append(result := optimize(order, model, options, progress))
        is_enough = options.target is not None and result.price <= options.target
        if is_enough or result.was_interrupted:
            break
    return sorted(results, key=lambda result: result.price)


def _job(formula: Formula) -> tuple[object, ...]:
    return signature(formula), formula.inputs, formula.outputs


def compose(formulas: Sequence[Formula]) -> Formula:
    """Each formula's first input is the result of the one before. Further inputs are new points."""
    for previous, formula in zip([None, *formulas], formulas, strict=False):
        _check_link(previous, formula)
    fresh = [port for n, x in enumerate(formulas) for port in x.inputs[bool(n) :]]
    inputs = tuple(Port(f"P{n}", port.space) for n, port in enumerate(fresh, 1))
    output = Port(f"P{max(3, len(inputs) + 1)}", formulas[-1].outputs[0].space)
    maps = tuple(dict.fromkeys(chain.from_iterable(formula.maps for formula in formulas)))
    own = sum((formula.own_constants for formula in formulas), Constants())
    constants = inherited_constants(formulas[0].space, (*inputs, output), maps)
    for formula in formulas:
        own += _beyond(formula.constants, constants + own)
    joined = _Chain(inputs, (constants + own).names)
    for formula in formulas:
        joined.add(formula)
    return Formula(
        name="-then-".join(formula.name for formula in formulas),
        space=formulas[0].space,
        inputs=inputs,
        outputs=(output,),
        claims=(Equation(output.name, _collected(joined.point)),),
        program=joined.finish(output),
        own_constants=own,
        conditions=tuple(joined.conditions),
        maps=maps,
    )


class _Chain:
    def __init__(self, inputs: Sequence[Port], constants: Sequence[str]) -> None:
        variables = [name for port in inputs for name in port.variables]
        self._builder = ProgramBuilder(variables, constants)
        self._unread = list(inputs)
        self._values: list[Operand] = []
        self.point: Expression = 0
        self.conditions: list[Equation] = []

    def add(self, formula: Formula) -> None:
        first, is_linked = formula.inputs[0], bool(self._values)
        names = {name: name for name in self._builder.constants}
        points = {first.name: self.point}
        for port in formula.inputs[is_linked:]:
            new = self._unread.pop(0)
            points[port.name] = new.name
            names |= dict(zip(port.variables, new.variables, strict=True))
        self.conditions += [x.renamed(lambda n: names.get(n, n)) for x in formula.conditions]
        self.point = renamed(formula.claims[0].right, lambda name: points.get(name, name))
        passed = dict(zip(first.variables, self._values, strict=False))
        self._values = self._builder.inline(formula.program, {**names, **passed})

    def finish(self, output: Port) -> Program:
        for name, value in zip(output.variables, self._values, strict=True):
            self._builder.bind(name, value)
        return as_printed(self._builder.finish(output.variables))


def _beyond(constants: Constants, known: Constants) -> Constants:
    """What coordinates that are only passed through assume."""
    return Constants(
        tuple(x for x in constants.parameters if x not in known.parameters),
        tuple(x for x in constants.signs if x not in known.signs),
        tuple(x for x in constants.assumptions if x not in known.assumptions),
        tuple(x for x in constants.nonzero if x not in known.nonzero),
    )


def _check_link(previous: Formula | None, formula: Formula) -> None:
    def refuse(cause: str, remedy: str) -> InputError:
        return InputError(f"`{formula.name}` {cause}", remedy, formula.location)

    by_hand = "write a formula that calls both, and give that to `opgen optimize`"
    is_plain = formula.is_on_points_alone and not formula.givens
    claimed = [claim.left for claim in formula.claims]
    if not is_plain or not formula.inputs or claimed != [port.name for port in formula.outputs[:1]]:
        raise refuse("does not claim one point, as `P3 = 2*P1` does", by_hand)
    if not formula.shares_model_with(formula.outputs[0]):
        raise refuse("maps to another model", by_hand)
    if previous and previous.outputs[0].space != formula.inputs[0].space:
        have, want = previous.outputs[0].space.name, formula.inputs[0].space.name
        cause = f"takes other coordinates (`{want}`) than `{previous.name}` gives (`{have}`)"
        raise refuse(cause, "choose formulas on the same coordinates")
    passed = {*formula.program.inputs[len(formula.inputs[0].variables) :], *formula.constants.names}
    if previous and any(not passed.issuperset(x.names) for x in formula.conditions):
        raise refuse("assumes something of its first input", "put it first, or choose another")


def _collected(point: Expression) -> Expression:
    """`3*(2*P1)` as `6*P1`."""
    total: Expression | None = None
    for term, multiple in combination(point).items():
        part = spelt_term(term, abs(multiple))
        if total is None:
            total = part if multiple > 0 else Apply(Op.NEG, (part,))
        else:
            total = Apply(Op.ADD if multiple > 0 else Op.SUB, (total, part))
    return point if total is None else total
