"""Random input points that meet a formula's givens and assumptions."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from opgen.algebra.claims.numbers import Numbers
from opgen.algebra.claims.protocol import Operands
from opgen.algebra.field import Element
from opgen.algebra.group import Point
from opgen.algebra.solver import System, Unsolved, Values
from opgen.errors import InputError
from opgen.ir.expression import Equation, names_in
from opgen.ir.formula import Port
from opgen.ir.model import Model


class PointInputs:
    def __init__(self, domain: Numbers) -> None:
        self._domain, self._formula = domain, domain.formula
        self._ports = (*domain.formula.inputs, *domain.formula.hidden)
        self._systems: dict[frozenset[str], System] = {}

    def add_to(self, operands: Operands[Element]) -> None:
        """Raises Unsolved if this attempt fails."""
        domain, points = self._domain, operands.points
        model, givens = domain.group.model, _in_order([*self._formula.givens, *operands.givens])
        ports = [port.name for port in self._ports]
        named = dict.fromkeys([*ports, *(n for given in givens for n in given.names)])
        defined = {given.left for given in givens}
        free = [n for n in named if n not in defined and n not in domain.constants]
        for known in self._formula.torsion:
            points[known.point] = tuple(domain.constants[x] for x in known.derived.parameters)
        system = self._system(free)
        values = dict(operands.values)
        for name, point in points.items():
            values |= _named_point(model, name, point)
        wanted = [key for name in free for key in _affine_keys(model, name)]
        values = system.attempt(domain.ring, values, domain.rng, operands.attempt, wanted)
        points |= {name: tuple(values[key] for key in _affine_keys(model, name)) for name in free}
        for given in givens:
            name = str(given.left)
            try:
                point = domain.point(given.right, points)
            except ArithmeticError:
                raise Unsolved(given) from None
            if points.setdefault(name, point) != point or (point is None and name in ports):
                raise Unsolved(given)
            values |= _named_point(model, name, point)
        values = system.attempt(domain.ring, values, domain.rng, operands.attempt)
        operands.values |= {n: values[key] for n, key in self._input_keys.items() if key in values}

    def _system(self, free: Sequence[str]) -> System:
        """What ties the affine points to the inputs. The x of P1 is the unknown `P1.x`."""
        if frozenset(free) not in self._systems:
            formula, model = self._formula, self._domain.group.model
            inputs = self._input_keys
            equations = [condition.renamed(_lookup(inputs)) for condition in formula.conditions]
            for port in self._ports:
                local = _lookup(_local_keys(port))
                equations += [relation.renamed(local) for relation in port.coordinates.relations]
            for name in free:
                keys = dict(zip(model.coordinates, _affine_keys(model, name), strict=True))
                equations += [equation.renamed(_lookup(keys)) for equation in model.equations]
            unknowns = [key for name in free for key in _affine_keys(model, name)]
            # Guessing the most used variable, as a rule Z, leaves equations that are linear.
            uses = Counter(name for equation in equations for name in equation.names)
            names = [name for port in self._ports for name in port.variables]
            variables = [inputs[name] for name in reversed((*names, *formula.free_scalars))]
            unknowns += sorted(variables, key=lambda name: -uses[name])
            self._systems[frozenset(free)] = System(dict.fromkeys(unknowns), equations)
        return self._systems[frozenset(free)]

    @cached_property
    def _input_keys(self) -> dict[str, str]:
        """The unknown behind each name that a condition may use."""
        affine: dict[str, str] = {}
        variables = {name: name for name in self._formula.free_scalars}
        for port in self._ports:
            keys = _local_keys(port)
            affine |= {x + port.name[1:]: keys[x] for x in port.coordinates.model.coordinates}
            variables |= {x + port.name[1:]: keys[x] for x in port.coordinates.variables}
        constants = self._domain.constants
        return {name: key for name, key in affine.items() if name not in constants} | variables


def _affine_keys(model: Model, point: str) -> list[str]:
    return [f"{point}.{coordinate}" for coordinate in model.coordinates]


def _named_point(model: Model, name: str, point: Point) -> Values:
    return dict(zip(_affine_keys(model, name), point or (), strict=False))


def _local_keys(port: Port) -> dict[str, str]:
    system = port.coordinates
    return {x: f"{port.name}.{x}" for x in (*system.model.coordinates, *system.variables)}


def _lookup(names: Mapping[str, str]) -> Callable[[str], str]:
    return lambda name: names.get(name, name)


def _in_order(givens: list[Equation]) -> list[Equation]:
    """Each given after those that define what it reads."""
    ordered = []
    while givens:
        undefined = {given.left for given in givens}
        ready = next((g for g in givens if undefined.isdisjoint(names_in(g.right))), None)
        if ready is None:
            cause = "the givens define one another in a circle"
            raise InputError(cause, "remove one of them", givens[0].location)
        ordered.append(ready)
        givens.remove(ready)
    return ordered
