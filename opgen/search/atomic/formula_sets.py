"""Chooses one formula for each operation, so that all agree on how each point is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product
from random import Random

from opgen.algebra.instances import NoInstance, Sampler
from opgen.errors import InputError
from opgen.ir.claim import Term, combination, signature
from opgen.ir.formula import Formula
from opgen.ir.model import Coordinates
from opgen.ir.plan import Operation, Plan, Representation, ValueList, variable_name

MAX_FORMULA_SETS = 4096


@dataclass(frozen=True)
class Implementation:
    """A formula in the role of an operation. `points` are the plan's names for its inputs."""

    operation: Operation
    formula: Formula
    points: tuple[str, ...]
    systems: tuple[Coordinates | ValueList, ...]

    @property
    def names(self) -> dict[str, str]:
        """The plan's name for each of the formula's input variables."""
        points = zip(self.points, self.systems, strict=True)
        names = (
            variable_name(name, point) for point, system in points for name in system.variables
        )
        return dict(zip(self.formula.program.inputs, names, strict=True))


@dataclass(frozen=True)
class FormulaSet:
    implementations: tuple[Implementation, ...]
    representation: Representation


def formula_sets(plan: Plan) -> list[FormulaSet]:
    choices = [list(_implementations(operation, plan)) for operation in plan.operations]
    found = []
    for implementations in product(*choices):
        representation = _representation(implementations, plan)
        if representation and _is_consistent(implementations[0].formula, representation):
            found.append(FormulaSet(implementations, representation))
        if len(found) > MAX_FORMULA_SETS:
            cause = f"the formulas combine in more than {MAX_FORMULA_SETS} ways"
            raise InputError(cause, "list fewer of them", plan.location)
    if not found:
        cause = "no choice of formulas agrees on the coordinates of each point and on the curve"
        remedy = (
            "give each operation a formula in the same coordinates, with assumptions that agree"
        )
        raise InputError(cause, remedy, plan.location)
    return found


def _implementations(operation: Operation, plan: Plan) -> Iterator[Implementation]:
    if not operation.formulas:
        cause = f"`{operation.name}` has no formula"
        raise InputError(cause, "add `formulas NAME, ...`", operation.location)
    for formula in operation.formulas:
        if operation.program:
            names, lists = tuple(dict(operation.terms)), dict(plan.representation.points)
            yield Implementation(operation, formula, names, tuple(lists[name] for name in names))
            continue
        systems = tuple(port.coordinates for port in formula.inputs) if formula.model else ()
        orders = [
            Implementation(operation, formula, points, systems)
            for points in permutations(dict(operation.terms))
            if _computes(formula, points, operation)
        ]
        if not orders:
            cause = f"`{formula.name}` computes {signature(formula)}, which is not this operation"
            raise InputError(cause, "remove it, or correct the operation", operation.location)
        usable = [implementation for implementation in orders if _can_repeat(implementation, plan)]
        if not usable:
            cause = f"`{formula.name}` cannot take its own result as `{operation.target}`"
            remedy = "its input and output need the same coordinates, and no `assume Z1 = 1`"
            raise InputError(cause, remedy, operation.location)
        yield usable[0]


def _computes(formula: Formula, points: Sequence[str], operation: Operation) -> bool:
    if len(formula.inputs) != len(points) or len(formula.claims) != 1:
        return False
    multiples = dict(operation.terms)
    wanted = {
        Term(port.name): -multiples[p] for port, p in zip(formula.inputs, points, strict=True)
    }
    wanted[Term(formula.outputs[0].name)] = 1
    claimed = combination(formula.claims[0].difference)
    is_plain = formula.is_on_points_alone and not formula.givens
    return is_plain and claimed in (wanted, {term: -n for term, n in wanted.items()})


def _can_repeat(implementation: Implementation, plan: Plan) -> bool:
    """The output is stored as the input was, and only fixed points meet conditions."""
    formula = implementation.formula
    ports = dict(zip(implementation.points, formula.inputs, strict=True))
    fixed = [port for point, port in ports.items() if point not in plan.moving_points]
    allowed = {*formula.constants.names, *(name for port in fixed for name in port.variables)}
    return ports[implementation.operation.target].space == formula.outputs[0].space and all(
        allowed.issuperset(condition.names) for condition in formula.conditions
    )


def _representation(implementations: Sequence[Implementation], plan: Plan) -> Representation | None:
    points = dict(plan.representation.points)
    uses = [
        (c, p, system)
        for c in implementations
        for p, system in zip(c.points, c.systems, strict=True)
    ]
    for implementation, point, system in sorted(
        uses, key=lambda use: use[1] != use[0].operation.target
    ):
        stored = points.setdefault(point, system)
        is_read_only = point != implementation.operation.target
        if stored != system and not (is_read_only and _extends(stored, system)):
            return None
    if len({system.model for system in points.values()}) > 1:
        return None
    constants, conditions = plan.representation.constants, list(plan.representation.conditions)
    for implementation in implementations:
        constants += implementation.formula.own_constants
        names = {
            name: name for name in implementation.formula.constants.names
        } | implementation.names
        conditions += [
            each.renamed(names.__getitem__) for each in implementation.formula.conditions
        ]
    return Representation(tuple(points.items()), constants, tuple(dict.fromkeys(conditions)))


def _extends(stored: Coordinates | ValueList, read: Coordinates | ValueList) -> bool:
    """Modified Jacobian coordinates can be read as Jacobian ones."""
    if isinstance(stored, ValueList) or isinstance(read, ValueList):
        return False
    return {*stored.variables, *stored.relations} >= {*read.variables, *read.relations}


def _is_consistent(formula: Formula, representation: Representation) -> bool:
    try:
        Sampler(replace(formula, own_constants=representation.all_constants), Random(0))
    except NoInstance:
        return False
    return True
