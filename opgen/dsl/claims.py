"""Reads what a formula claims, and works out which points are its inputs and outputs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from opgen.dsl.assignments import Assignment, FindFormula
from opgen.dsl.blocks import Statement
from opgen.dsl.directives import Directives
from opgen.dsl.expressions import Reader, check_names
from opgen.dsl.isogenies import KEYWORDS, Kernels
from opgen.dsl.scope import Scope
from opgen.dsl.syntax import Node
from opgen.dsl.tokens import names_used
from opgen.dsl.values import Stated, called_programs, check_combination, read_inputs
from opgen.ir.claim import is_point_name
from opgen.ir.expression import Call, Equation, Expression, Vector, entries, names_in, parts_of
from opgen.ir.formula import Port, PortSpace, Reference
from opgen.ir.model import Constants, Map, Subgroup, Tower

PROPERTIES = ("unified", "complete", "subgroup")


@dataclass(frozen=True)
class Claims:
    """`claims` and `givens` are about points or tower elements, and the rest about field values."""

    space: PortSpace
    maps: Mapping[str, Map]
    references: Mapping[str, Reference]
    scalars: tuple[str, ...]
    scalar_outputs: tuple[str, ...]
    kernels: Kernels
    subgroups: list[tuple[str, Subgroup]]
    claimed: list[Stated]
    givens: list[Stated]
    definitions: list[Stated]
    properties: frozenset[str]

    @property
    def claims(self) -> list[Stated]:
        return [x for x in self.claimed if self.ports_in(x[1]) and not self.is_on_values(x[1])]

    @property
    def guarantees(self) -> list[Stated]:
        return [x for x in self.claimed if not self.ports_in(x[1]) or self.is_on_values(x[1])]

    def is_on_values(self, equation: Equation) -> bool:
        """Whether it has a list, a ratio, a point's coordinate or a program's values."""
        maps = (*self.maps, *self.kernels.names)
        parts = parts_of(equation.difference)
        return any(
            isinstance(x, Vector) or (isinstance(x, Call) and x.name not in maps) for x in parts
        )

    def ports_in(self, equation: Equation) -> list[str]:
        return [name for name in equation.names if self._is_port_name(name)]

    def _is_port_name(self, name: str) -> bool:
        if isinstance(self.space, Tower):
            taken = (*self.space.generators, *self.scalar_outputs)
            return len(name) == 1 and name.isupper() and name not in taken
        return is_point_name(name) and name not in self.scalar_outputs

    def points_in(self, side: Expression) -> set[str]:
        """Those that it names, as P2 or by a variable such as X2 or x2."""
        if isinstance(self.space, Tower):
            return set()
        taken = (*self.scalars, *self.scalar_outputs, *self.space.constants.names)
        stems = ("P", *self.space.variables, *self.space.model.coordinates)
        names = (
            re.fullmatch(r"(.*?)([0-9]+)", name) for name in names_in(side) if name not in taken
        )
        return {f"P{found[2]}" for found in names if found and found[1] in stems}

    @property
    def port_names(self) -> list[str]:
        names = {n for _, equation in self.claims + self.givens for n in self.ports_in(equation)}
        names.update(self.kernels.orders)
        for _, definition in self.definitions:
            names |= self.points_in(definition.right)
        for _, claim in self.guarantees:
            is_on_points = self.scalar_outputs or self.is_on_values(claim)
            names |= self.points_in(claim.difference) if is_on_points else set()
        return sorted(names, key=lambda name: (len(name), name))


def read_claims(block: Node, space: PortSpace, scope: Scope, find_program: FindFormula) -> Claims:
    lines, maps, kernels, givens = Directives(block), scope.maps(space), Kernels(), []
    for line in lines.all("given"):
        given = Reader(maps=(*maps, *KEYWORDS) if space.model else maps).equation(line)
        if not kernels.take(line, given, maps):
            givens.append((line, given))
    subgroups = []
    for member in block.nodes("member"):
        subgroup = scope.subgroup(member.part("REFERENCE"), space)
        maps |= {each.name: each for each in subgroup.maps}
        for name in Reader().names(member.part("POINTS")):
            subgroups.append((name, subgroup))
            givens += [(member.statement, equation) for equation in subgroup.equations_for(name)]
    references = called_programs(lines, space, find_program, (*maps, *kernels.names))
    coordinates = space.model.coordinates if space.model else ()
    reader = Reader(maps=(*maps, *kernels.names, *references, *coordinates))
    scalars, definitions = read_inputs(lines, reader)
    stated = Claims(
        space=space,
        maps=maps,
        references=references,
        scalars=scalars,
        scalar_outputs=lines.names("outputs"),
        kernels=kernels,
        subgroups=subgroups,
        claimed=[(x, reader.claim(x)) for x in lines.all("claim") if x.text not in PROPERTIES],
        givens=givens,
        definitions=definitions,
        properties=frozenset(line.text for line in lines.all("claim") if line.text in PROPERTIES),
    )
    if not stated.claims and not stated.scalar_outputs:
        example = "P3 = P1 + P2" if space.model else "C = A*B"
        place = stated.claimed[0][0] if stated.claimed else lines.header
        remedy = f"add `claim {example}`, or list bare field values in an `outputs` line"
        raise place.error("nothing says what the formula computes", remedy)
    return stated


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
) -> tuple[tuple[Port, ...], tuple[Port, ...], tuple[Port, ...]]:
    """The inputs, the ports that are not passed whole, and the outputs.

    A claim's output is its first port that the program assigns before it reads it.
    """
    assigned = {name for assignment in assignments for name in assignment.targets}
    by_name = {port.name: port for port in ports}
    given = {name for _, equation in stated.givens for name in stated.ports_in(equation)}
    given.update(stated.kernels.orders)
    hidden, written = _hidden(stated, ports, assignments), set()
    partly_written = (x.name for x in hidden if set(x.variables) & set(stated.scalar_outputs))
    bare = set() if stated.space.model else {*stated.scalar_outputs, *partly_written}
    for line, claim in (x for x in stated.claims if bare.isdisjoint(x[1].names)):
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
    # A tower element that is given in other values is not passed in itself.
    defined = {g.left for _, g in stated.givens if not stated.space.model}
    hidden = tuple(port for port in hidden if port.name not in written)
    inputs = tuple(x for x in ports if x.name not in written | defined and x not in hidden)
    return inputs, hidden, tuple(port for port in ports if port.name in written)


def _hidden(stated: Claims, ports: list[Port], assignments: list[Assignment]) -> tuple[Port, ...]:
    """Points that the program knows only through its `inputs`, and partly listed elements."""
    if stated.space.model:
        named = {name for _, x in stated.definitions for name in stated.points_in(x.right)}
        return tuple(x for x in ports if x.name in named and not _is_read_first(x, assignments))
    listed = {*stated.scalars, *stated.scalar_outputs}
    return tuple(port for port in ports if listed.intersection(port.variables))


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


def called_maps(stated: Claims) -> tuple[Map, ...]:
    called = {}
    for line, equation in stated.claimed + stated.givens + stated.definitions:
        for call in (part for part in parts_of(equation.difference) if isinstance(part, Call)):
            if call.name in (*stated.maps, *stated.kernels.names) and len(call.operands) != 1:
                cause = f"`{call.name}` takes 1 argument, not {len(call.operands)}"
                raise line.error(cause, "see docs/language.md for the functions")
            if call.name in stated.maps:
                called[call.name] = stated.maps[call.name]
    return tuple(called.values())


def check_claims(stated: Claims, constants: Constants, hidden: Iterable[Port]) -> None:
    if isinstance(stated.space, Tower):
        _check_tower_claims(stated, (*stated.space.generators, *constants.names), hidden)
        return
    for line, equation in stated.claims + stated.givens:
        check_names(line, equation.difference, (*stated.port_names, *constants.signs))
        check_combination(line, equation.left)
        check_combination(line, equation.right)
    for line, given in stated.givens:
        if not isinstance(given.left, str) or given.left in stated.kernels.orders:
            raise line.error("a `given` defines one point", "write it like `given P1 = P3 - P2`")


def _check_tower_claims(stated: Claims, constants: Iterable[str], hidden: Iterable[Port]) -> None:
    known = (*stated.port_names, *constants, *stated.scalars)
    defined = {name for _, x in stated.definitions for name in entries(x.left)}
    undefined = {given.left for _, given in stated.givens}
    for line, given in stated.givens:
        check_names(line, given.difference, [name for name in known if name not in defined])
        if isinstance(given.left, str) and undefined.intersection(names_in(given.right)):
            remedy = "define each element before it is used; to restrict one, write `conj(A) = A`"
            raise line.error(f"`{given.left}` is defined by what is not yet known", remedy)
        undefined.discard(given.left)
    partly_written = {x.name for x in hidden if set(x.variables) & set(stated.scalar_outputs)}
    for line, claim in stated.claims:
        check_names(line, claim.difference, (*known, *stated.scalar_outputs))
        for name in partly_written.intersection(claim.names):
            if claim.left != name or name in names_in(claim.right):
                cause = f"only some coefficients of `{name}` are outputs"
                raise line.error(cause, f"give it by itself, as in `{name} = A^2`")
