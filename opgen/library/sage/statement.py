"""What a formula assumes, computes and claims, as the body of a Sage function."""

from collections.abc import Iterable, Sequence

from opgen.algebra.towers import images_under
from opgen.errors import InputError
from opgen.ir.expression import Equation, Vector, entries, names_in, ratios_and_values
from opgen.ir.formula import Formula, Port
from opgen.ir.model import Model, Tower
from opgen.ir.program import Program
from opgen.library.sage.notation import Sage


class Statement:
    """`unknowns` are the function's parameters.

    `guessed` are the outputs that only a claim such as 2*P3 = P1 describes: their affine
    coordinates are among the unknowns, so the statement can only be tried on samples.
    """

    def __init__(self, formula: Formula) -> None:
        if formula.isogeny:
            cause = f"`{formula.name}` is an isogeny, whose claim a Sage script cannot state"
            raise InputError(cause, "prove it with `opgen verify`", formula.location)
        self._formula, self._sage = formula, Sage(formula)
        self.unknowns: list[str] = []
        self.guessed: list[Port] = []
        self.lines: list[str] = []
        self._constants()
        self._declare(formula.program.inputs)
        for reference in formula.references:
            name, program = self._sage.function_name(reference.name), reference.program
            self._function(name, self._sage.names(program.inputs), program)
        if isinstance(formula.space, Tower):
            self._tower_inputs(formula.space)
        elif formula.model:
            self._point_inputs(formula.model)
        self._state("assume", formula.conditions)
        self._state_values("assume", formula.definitions)
        self.lines += ["", *self._sage.assignments(formula.program), ""]
        if isinstance(formula.space, Tower):
            self._tower_claims()
        elif formula.model:
            self._point_claims()
        self._state_values("claim", formula.guarantees)

    def _declare(self, names: Iterable[str]) -> None:
        self.unknowns += [name for name in dict.fromkeys(names) if name not in self.unknowns]

    def _state(self, verb: str, equations: Iterable[Equation]) -> None:
        self.lines += [f"run.{verb}({self._sage.pair(equation)})" for equation in equations]

    def _state_values(self, verb: str, equations: Iterable[Equation]) -> None:
        for equation in equations:
            if not isinstance(equation.left, Vector):
                self.lines.append(f"(_wanted,) = [{self._sage.entries(equation.right)}]")
                self._state(verb, [Equation(equation.left, "_wanted")])
                continue
            self.lines.append(f"_wanted = [{self._sage.entries(equation.right)}]")
            end = 0
            for part in ratios_and_values(equation.left):
                start, end = end, end + len(entries(part))
                pairs = f"({self._sage.entries(part)}, _wanted[{start}])"
                if isinstance(part, Vector):
                    sides = f"[{self._sage.entries(part)}], _wanted[{start}:{end}]"
                    pairs = f"*run.ratio({sides}, {list(part.weights)})"
                self.lines.append(f"run.{verb}({pairs})")

    def _function(
        self, name: str, parameters: str, program: Program, first: Sequence[str] = ()
    ) -> None:
        result = f"return [{self._sage.names(program.outputs)}]"
        body = [*first, *self._sage.assignments(program), result]
        self.lines += self._sage.function(name, parameters, body)

    def _constants(self) -> None:
        constants = self._formula.parameters
        self._declare(constants.names)
        self._state("assume", constants.assumptions)
        power = "" if self._formula.characteristic == 2 else "^2"
        self.lines += [f"run.assume(({self._sage.name(s)}{power}, 1))" for s in constants.signs]
        self.lines += [f"run.nonzero({self._sage.expression(x)})" for x in constants.nonzero]

    def _point_inputs(self, model: Model) -> None:
        formula, sage, count = self._formula, self._sage, len(model.coordinates)
        laws = {"add": model.addition, "double": model.doubling, "negate": model.negation}
        for name, law in laws.items():
            points = ["P1", "P2"][: len(law.inputs) // count]
            unpacked = ", ".join(f"*{point}" for point in points)
            self._function(
                name, ", ".join(points), law, [f"{sage.names(law.inputs)} = [{unpacked}]"]
            )
        for each in formula.maps:
            images = f"return [{sage.entries(Vector(each.images))}]"
            body = [f"{sage.names(model.coordinates)} = P1", images]
            self.lines += sage.function(sage.function_name(each.name), "P1", body)
        givens = {str(given.left): given.right for given in formula.givens}
        waiting = {port.name: port for port in (*formula.inputs, *formula.hidden)}
        while waiting:
            ready = (x for x in waiting if waiting.keys().isdisjoint(names_in(givens.get(x, 0))))
            port = waiting.pop(next(ready))
            self._declare(port.variables)
            affine = sage.names(affine_names(port))
            if port.name in givens:
                self.lines.append(f"{affine} = {port.name} = {sage.point(givens[port.name])}")
            else:
                self._declare(affine_names(port))
                self.lines.append(f"{port.name} = [{affine}]")
                self._state("assume", _of(port, model.equations))
            self._state("assume", _of(port, port.coordinates.relations))

    def _point_claims(self) -> None:
        waiting = {port.name: port for port in self._formula.outputs}
        for claim in self._formula.claims:
            left, right = claim.left, claim.right
            if isinstance(right, str) and right in waiting:
                left, right = right, left
            if left in waiting and waiting.keys().isdisjoint(names_in(right)):
                self.lines.append(f"{left} = {self._sage.point(right)}")
                self._represents(waiting.pop(str(left)))
                continue
            for port in [waiting.pop(name) for name in claim.names if name in waiting]:
                names = [f"_{name}" for name in affine_names(port)]
                self._declare(names)
                self.guessed.append(port)
                self.lines.append(f"{port.name} = [{', '.join(names)}]")
                self._represents(port)
            sides = map(self._sage.point, (left, right))
            self.lines.append(f"run.claim(*zip({', '.join(sides)}))")

    def _represents(self, port: Port) -> None:
        system, suffix = port.coordinates, port.name[1:]
        affine = {x: f"{port.name}[{i}]" for i, x in enumerate(system.model.coordinates)}
        names = affine | dict(zip(system.variables, port.variables, strict=True))
        self._state(
            "claim", (Equation(x + suffix, affine[x]) for x in affine if x in system.variables)
        )
        self._state("claim", (r.renamed(lambda x: names.get(x, x)) for r in system.relations))
        self.lines.append(f"assert any([{self._sage.names(port.variables)}])")

    def _tower_inputs(self, tower: Tower) -> None:
        formula, sage = self._formula, self._sage
        self._declare(tower.generators)
        rules = ", ".join(map(sage.pair, tower.equations))
        self.lines += [
            f"_tower = [{sage.names(tower.generators)}], [{rules}]",
            "run.assume(*_tower[1])",
        ]
        for each in formula.maps:
            images = sage.entries(Vector(tuple(images_under(each, tower.generators))))
            body = [f"return run.image(_x, _tower[0], [{images}])"]
            self.lines += sage.function(sage.function_name(each.name), "_x", body)
        defined = {given.left for given in formula.givens}
        for port in (*formula.inputs, *formula.hidden):
            if port.name not in defined and not self._is_partial_output(port):
                self._declare(port.variables)
                self._element(port)
        for given in formula.givens:
            if isinstance(given.left, str):
                self.lines.append(f"{given.left} = run({sage.expression(given.right)})")
            else:
                terms = f"run.coefficients({sage.expression(given.difference)}, *_tower).values()"
                self.lines.append(f"run.assume(*[(_c, 0) for _c in {terms}])")

    def _is_partial_output(self, port: Port) -> bool:
        return not set(port.variables).isdisjoint(self._formula.scalar_outputs)

    def _element(self, port: Port, absent: Iterable[str] = ()) -> None:
        members = zip(port.variables, port.tower.basis, strict=True)
        terms = (self._sage.product(x, member) for x, member in members if x not in absent)
        self.lines.append(f"{port.name} = run({' + '.join(terms)})")

    def _tower_claims(self) -> None:
        formula, sage, left_out = self._formula, self._sage, []
        for port in (*formula.outputs, *filter(self._is_partial_output, formula.hidden)):
            absent = [x for x in port.variables if x not in formula.program.outputs]
            left_out += [port.tower.basis[port.variables.index(x)] for x in absent]
            self._element(port, absent)
        for claim in formula.claims:
            terms = f"run.coefficients({sage.expression(claim.difference)}, *_tower).items()"
            kept = f" if _m not in [{sage.entries(Vector(tuple(left_out)))}]" if left_out else ""
            self.lines.append(f"run.claim(*[(_c, 0) for _m, _c in {terms}{kept}])")


def affine_names(port: Port) -> list[str]:
    return [name + port.name[1:] for name in port.coordinates.model.coordinates]


def _of(port: Port, equations: Iterable[Equation]) -> list[Equation]:
    own = {*port.coordinates.variables, *port.coordinates.model.coordinates}
    return [e.renamed(lambda x: x + port.name[1:] if x in own else x) for e in equations]
