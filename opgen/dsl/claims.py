"""Reads what a formula claims, and works out which points are its inputs and outputs."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from opgen.dsl.assignments import Assignment
from opgen.dsl.blocks import Statement
from opgen.dsl.directives import Directives
from opgen.dsl.expressions import Reader, check_names
from opgen.dsl.scope import Scope
from opgen.dsl.syntax import Node
from opgen.dsl.tokens import names_used
from opgen.ir.claim import combination, is_point_name
from opgen.ir.expression import Call, Equation, names_in, parts_of
from opgen.ir.formula import Port, PortSpace
from opgen.ir.model import Constants, Map, Tower

PROPERTIES = ("unified", "complete", "subgroup")
MAX_MULTIPLE = 1 << 16

Stated = tuple[Statement, Equation]


@dataclass(frozen=True)
class Claims:
    space: PortSpace
    claims: list[Stated]
    givens: list[Stated]
    guarantees: list[Stated]
    properties: frozenset[str]

    def ports_in(self, equation: Equation) -> list[str]:
        return [name for name in equation.names if _is_port_name(name, self.space)]

    @property
    def port_names(self) -> list[str]:
        names = {n for _, equation in self.claims + self.givens for n in self.ports_in(equation)}
        return sorted(names, key=lambda name: (len(name), name))


def _is_port_name(name: str, space: PortSpace) -> bool:
    if isinstance(space, Tower):
        return len(name) == 1 and name.isupper() and name not in space.generators
    return is_point_name(name)


def read_claims(lines: Directives, space: PortSpace, maps: Collection[str]) -> Claims:
    def equations(statements: Iterable[Statement]) -> list[Stated]:
        return [(line, Reader(maps=maps).equation(line)) for line in statements]

    properties = frozenset(line.text for line in lines.all("claim") if line.text in PROPERTIES)
    claimed = equations(line for line in lines.all("claim") if line.text not in PROPERTIES)
    claims = [s for s in claimed if any(_is_port_name(name, space) for name in s[1].names)]
    if not claims:
        example = "P3 = P1 + P2" if space.model else "C = A*B"
        place = claimed[0][0] if claimed else lines.header
        raise place.error("nothing says what the formula computes", f"add `claim {example}`")
    guarantees = [stated for stated in claimed if stated not in claims]
    return Claims(space, claims, equations(lines.all("given")), guarantees, properties)


def placed_ports(lines: list[Node], stated: Claims, space: PortSpace, scope: Scope) -> list[Port]:
    """Every port, in the formula's coordinates unless a line says `P2 in affine`."""
    spaces = dict.fromkeys(stated.port_names, space)
    for placement in lines:
        line, other = placement.statement, scope.space(placement.part("REFERENCE"), near=space)
        for name in Reader().names(placement.part("POINTS")):
            if name not in spaces:
                raise line.error(f"no claim names `{name}`", f"choose from {', '.join(spaces)}")
            if other.kind is not space.kind or other.characteristic != space.characteristic:
                raise line.error(f"`{other.name}` is of another kind", "stay with one family")
            spaces[name] = other
    return [Port(name, where) for name, where in spaces.items()]


def inputs_and_outputs(
    stated: Claims, ports: list[Port], assignments: list[Assignment]
) -> tuple[tuple[Port, ...], tuple[Port, ...]]:
    """A claim's output is its first port that the program assigns before it reads it."""
    assigned = {name for assignment in assignments for name in assignment.targets}
    by_name = {port.name: port for port in ports}
    given = {name for _, equation in stated.givens for name in stated.ports_in(equation)}
    written = set()
    for line, claim in stated.claims:
        candidates = [by_name[name] for name in stated.ports_in(claim) if name not in given]
        if not candidates:
            raise line.error("this claim has no output", "name a point that no `given` names")
        filled = [port for port in candidates if assigned.issuperset(port.variables)]
        if len(filled) > 1:
            filled.sort(key=lambda port: _is_read_first(port, assignments))
        if not assignments and not isinstance(claim.left, str):
            candidates.sort(key=ports.index, reverse=True)  # P3, in `P1 + P2 = P3` or `2*P3 = P1`
        output = (filled or candidates)[0]
        if _is_on_both_sides(output, claim):
            remedy = "give the result a name of its own; generated code may still work in place"
            raise line.error(f"`{output.name}` stands on both sides", remedy)
        written.add(output.name)
    # A tower element that is spelt out in other values is not passed in itself.
    spelt = {g.left for _, g in stated.givens if not stated.space.model}
    inputs = tuple(port for port in ports if port.name not in written | spelt)
    return inputs, tuple(port for port in ports if port.name in written)


def _is_read_first(port: Port, assignments: list[Assignment]) -> bool:
    unset = set(port.variables)
    for assignment in assignments:
        if unset and not {port.name, *unset}.isdisjoint(names_used(assignment.value)):
            return True
        unset -= set(assignment.targets)
    return False


def _is_on_both_sides(port: Port, claim: Equation) -> bool:
    sides = [claim.left, claim.right]
    return port.name in sides and all(port.name in names_in(side) for side in sides)


def refuse_foreign_points(
    header: Statement,
    space: PortSpace,
    inputs: Iterable[Port],
    outputs: Iterable[Port],
    maps: Iterable[Map],
) -> None:
    """A point of another model would be taken for one of this model, parameters and all."""
    own = space.family.name
    reached = {own, *(named_map.target.name for named_map in maps)}
    foreign = [port for port in inputs if port.space.family.name != own]
    for port in (*foreign, *(port for port in outputs if port.space.family.name not in reached)):
        cause = f"`{port.name}` lies in `{port.space.family.name}`, and the formula in `{own}`"
        raise header.error(cause, "only an output can lie elsewhere, under a `map ... to`")


def called_maps(stated: Claims, maps: dict[str, Map]) -> tuple[Map, ...]:
    parts = (x for _, e in stated.claims + stated.givens for x in parts_of(e.difference))
    return tuple(maps[name] for name in dict.fromkeys(x.name for x in parts if isinstance(x, Call)))


def check_claims(
    stated: Claims, space: PortSpace, constants: Constants, scalars: tuple[str, ...]
) -> None:
    for line, equation in stated.claims + stated.givens:
        if isinstance(space, Tower):
            known = (*stated.port_names, *space.generators, *constants.names, *scalars)
            check_names(line, equation.difference, known)
            continue
        check_names(line, equation.difference, (*stated.port_names, *constants.signs))
        try:
            terms = combination(equation.left) | combination(equation.right)
        except ValueError as error:
            raise line.error(str(error), "write it like `P3 = 2*P1 + P2`") from None
        if any(abs(multiple) > MAX_MULTIPLE for multiple in terms.values()):
            raise line.error(f"a multiple is above {MAX_MULTIPLE}", "use `opgen generate` for it")
    for line, given in stated.givens:
        if space.model and not isinstance(given.left, str):
            raise line.error("a `given` defines one point", "write it like `given P1 = P3 - P2`")
