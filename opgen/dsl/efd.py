"""Reads the Explicit-Formulas Database (Bernstein and Lange) from its model files alone.

A formula is `FAMILY/data/MODEL/SYSTEM/OPERATION/NAME`. Its three-operand form, at the same place
under `FAMILY/auto-code`, ends in `.op3` and has no declarations.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from opgen.dsl.assignments import Assignment, build_program
from opgen.dsl.bare import BareClaim
from opgen.dsl.blocks import Statement
from opgen.dsl.definitions import LAW_OPERANDS
from opgen.dsl.expressions import Reader
from opgen.errors import InputError, Location, suggest
from opgen.files import read_text
from opgen.ir.expression import Equation, Expression
from opgen.ir.formula import Formula, Port
from opgen.ir.model import LARGE, Constants, Coordinates, Model, WeierstrassForm
from opgen.ir.program import Program


@dataclass(frozen=True)
class Operation:
    """What a directory's name means: the points read and written, by number, and the claims."""

    role: str
    inputs: str
    outputs: str
    claims: tuple[str, ...]
    givens: tuple[str, ...] = ()


OPERATIONS = {
    "addition": Operation("add", "12", "3", ("P3 = P1 + P2",)),
    "doubling": Operation("double", "1", "3", ("P3 = 2*P1",)),
    "tripling": Operation("triple", "1", "3", ("P3 = 3*P1",)),
    "negation": Operation("negate", "1", "3", ("P3 = -P1",)),
    "scaling": Operation("convert", "1", "3", ("P3 = P1",)),
    "diffadd": Operation("differential-add", "123", "5", ("P5 = P2 + P3",), ("P1 = P3 - P2",)),
    "ladder": Operation(
        "ladder-step", "123", "45", ("P4 = 2*P2", "P5 = P2 + P3"), ("P1 = P3 - P2",)
    ),
}
_FAMILIES = {"g1p": LARGE, "g12o": 2}
_COEFFICIENTS = ("a0", "a1", "a2", "a3", "a4", "a6")
_MODEL_KEYWORDS = (
    *("name", "parameter", "assume", "coordinate", "satisfying", "neutral"),
    *("toweierstrass", "fromweierstrass", *LAW_OPERANDS, *_COEFFICIENTS),
)
_OWN_KEYWORDS = {"satisfying": "curve", "toweierstrass": "weierstrass"}
_SYSTEM_KEYWORDS = ("name", "parameter", "assume", "variable", "satisfying")
_FORMULA_KEYWORDS = ("source", "appliesto", "parameter", "assume", "compute")


class _File:
    """An EFD file's lines, by the keyword that begins each."""

    def __init__(self, path: Path, text: str, keywords: tuple[str, ...]) -> None:
        self.top = Statement("", Location(str(path), 1))
        self.lines: dict[str, list[Statement]] = {keyword: [] for keyword in keywords}
        for line in _lines(path, text):
            keyword = re.split(r"[\s=]", line.text, maxsplit=1)[0]
            if keyword not in keywords:
                remedy = suggest(keyword, keywords, f"begin it with {', '.join(keywords)}")
                raise line.error(f"`{keyword[:40]}` is not a keyword of this EFD file", remedy)
            self.lines[keyword].append(line.tail(len(keyword)))

    def text(self, keyword: str) -> str:
        return " ".join(line.text for line in self.lines[keyword])

    def names(self, keyword: str) -> tuple[str, ...]:
        lines = self.lines[keyword]
        return tuple(dict.fromkeys(name for line in lines for name in Reader().names(line)))

    def values(self, keyword: str) -> dict[str, Statement]:
        """From lines such as `negation x = -x1`."""
        values = {}
        for line in self.lines[keyword]:
            assignment = _assignment(line)
            if (name := assignment.targets[0]) in values:
                raise line.error(f"`{keyword} {name}` is given twice", "keep one")
            values[name] = assignment.value
        return values

    def equations(self, keyword: str, known: tuple[str, ...] | None) -> tuple[Equation, ...]:
        return tuple(map(Reader(known, efd=True).equation, self.lines[keyword]))

    def constants(
        self, inherited: tuple[str, ...], variables: tuple[str, ...] = ()
    ) -> tuple[Constants, tuple[Equation, ...]]:
        """The file's own constants, and its assumptions on `variables`."""
        parameters = tuple(name for name in self.names("parameter") if name not in inherited)
        if clashes := [name for name in parameters if name in variables]:
            raise self.top.error(f"`{clashes[0]}` is both a parameter and an input", "rename it")
        assumed = self.equations("assume", (*inherited, *parameters, *variables))
        conditions = tuple(e for e in assumed if any(name in variables for name in e.names))
        assumptions = tuple(e for e in assumed if e not in conditions)
        return Constants(parameters, assumptions=assumptions), conditions


def _lines(path: Path, text: str) -> list[Statement]:
    numbered = enumerate(text.split("\n"), 1)
    lines = (Statement(line, Location(str(path), n, 1, line)).tail(0) for n, line in numbered)
    return [line for line in lines if line.text and not line.text.startswith("#")]


def _assignment(line: Statement) -> Assignment:
    if line.text.startswith("error:"):
        remedy = "the EFD's converter failed on this line; use the formula's file under data/"
        raise line.error("this is an error message, not an operation", remedy)
    sign = re.search(r":=|[=←]", line.text)
    if not sign:
        raise line.error("expected an assignment", "write it like `A = X1^2`")
    value = line.tail(sign.end(), len(line.text.rstrip(";")))
    return Assignment(Reader().names(line.tail(0, sign.start())), value)


def source_of(path: Path) -> Path | None:
    """The file with this formula's declarations, if `path` stands in an EFD tree."""
    parents = Path(os.path.abspath(path)).parents
    if len(parents) < 5:
        return None
    if path.suffix == ".op3" and parents[3].name == "auto-code":
        return parents[4] / "data" / parents[0].relative_to(parents[3]) / path.stem
    if (parents[1] / "variables").is_file() and (parents[2] / "coordinates").is_file():
        return path.with_suffix("") if path.suffix == ".op3" else path
    return None


def read_efd(path: Path, source: Path) -> Formula:
    """The formula at `path`, declared in `source`: the same file, unless it is an `.op3`."""
    folder = Path(os.path.abspath(source)).parent
    if folder.name not in OPERATIONS:
        remedy = suggest(folder.name, OPERATIONS, f"move it to one of {', '.join(OPERATIONS)}")
        cause = f"the folder `{folder.name}` names no operation"
        raise InputError(cause, remedy, Location(str(path)))
    claim = read_operation(folder)
    file = _File(source, read_text(source), _FORMULA_KEYWORDS)
    variables, results = claim.program.inputs, claim.program.outputs
    own, conditions = file.constants(claim.constants.names, variables)
    body = file.lines["compute"] if path == source else _lines(path, read_text(path))
    top = Statement("", Location(str(path), 1))
    constants = (claim.constants + own).names
    formula = replace(
        claim,
        name=re.sub(r"[^\w+.-]|^\W", "_", source.name),
        program=replace(claim.program, constants=constants),
        own_constants=own,
        conditions=conditions,
        source=file.text("source"),
        location=top.location,
    )
    if not body:
        raise BareClaim(formula)
    program = build_program(top, map(_assignment, body), variables, constants, results, efd=True)
    return replace(formula, program=program)


def is_operation(folder: Path) -> bool:
    """Whether this is the folder of an operation in an EFD tree."""
    folder = Path(os.path.abspath(folder))
    return folder.is_dir() and folder.name in OPERATIONS and bool(source_of(folder / "formula"))


def read_operation(folder: Path) -> Formula:
    """What the formulas in an operation's folder claim. Its program has no steps."""
    location, folder = Location(str(folder)), Path(os.path.abspath(folder))
    operation, system = OPERATIONS[folder.name], _read_system(folder.parent)
    inputs = tuple(Port(f"P{index}", system) for index in operation.inputs)
    outputs = tuple(Port(f"P{index}", system) for index in operation.outputs)
    variables = tuple(name for port in inputs for name in port.variables)
    results = tuple(name for port in outputs for name in port.variables)
    # A copy meets the relations too, so a scaling must also leave each power of Z at 1.
    scales = [name for name in results if re.fullmatch("Z+3", name) and folder.name == "scaling"]
    return Formula(
        name=folder.name,
        space=system,
        inputs=inputs,
        outputs=outputs,
        claims=tuple(map(_claim, operation.claims)),
        program=Program(variables, system.constants.names, (), results),
        givens=tuple(map(_claim, operation.givens)),
        guarantees=tuple(Equation(name, 1) for name in scales),
        location=location,
    )


@lru_cache
def _claim(text: str) -> Equation:
    equation = Reader().equation(Statement(text, Location("")))
    return Equation(equation.left, equation.right)


def _read_system(folder: Path) -> Coordinates:
    model_text = read_text(folder.parent / "coordinates")
    return _parse_system(folder, read_text(folder / "variables"), model_text)


@lru_cache
def _parse_system(folder: Path, text: str, model_text: str) -> Coordinates:
    model = _parse_model(folder.parent, model_text)
    file = _File(folder / "variables", text, _SYSTEM_KEYWORDS)
    variables = file.names("variable")
    own, _ = file.constants(model.constants.names)
    known = (*variables, *model.coordinates, *(model.constants + own).names)
    relations = file.equations("satisfying", known)
    if not any(set(model.coordinates).intersection(r.names) for r in relations) or not variables:
        raise file.top.error("nothing ties variables to the point", "add `satisfying x = X/Z`")
    return Coordinates(folder.name, model, variables, relations, own, title=file.text("name"))


@lru_cache
def _parse_model(folder: Path, text: str) -> Model:
    file = _File(folder / "coordinates", text, _MODEL_KEYWORDS)
    family = folder.parent.parent.name
    if family not in _FAMILIES:
        remedy = "keep the EFD's layout: g1p/data for large characteristic, g12o/data for binary"
        raise file.top.error(f"the folder `{family}` does not tell the characteristic", remedy)
    coordinates = file.names("coordinate")
    constants, _ = file.constants(())
    equations = file.equations("satisfying", (*coordinates, *constants.names))
    if not equations or not coordinates:
        raise file.top.error("the model has no curve", "add `coordinate` and `satisfying` lines")

    def law(name: str) -> Program:
        inputs = [x + index for index in LAW_OPERANDS[name] for x in coordinates]
        lines = [Assignment((f"{x}3",), value) for x, value in file.values(name).items()]
        outputs = [f"{x}3" for x in coordinates]
        return build_program(file.top, lines, inputs, constants.names, outputs, efd=True)

    reader = Reader(constants.names, efd=True)
    neutral = {x: reader.expression(value) for x, value in file.values("neutral").items()}
    form = _weierstrass_form(file, coordinates, constants.names)
    is_weierstrass = form and form.image == coordinates and form.coefficients[0] == 1
    places = {
        _OWN_KEYWORDS.get(keyword, keyword): lines[0].location
        for keyword, lines in file.lines.items()
        if lines
    }
    return Model(
        folder.name,
        _FAMILIES[family],
        coordinates,
        constants,
        equations,
        law("addition"),
        law("doubling"),
        law("negation"),
        neutral=tuple(neutral[x] for x in coordinates) if set(neutral) == {*coordinates} else None,
        weierstrass=form.coefficients[1:] if form and is_weierstrass else None,
        title=file.text("name"),
        weierstrass_form=form,
        lines=places,
    )


def _weierstrass_form(
    file: _File, coordinates: tuple[str, ...], parameters: tuple[str, ...]
) -> WeierstrassForm | None:
    """None unless the file gives all of it. A map that is the identity needs no inverse."""

    def read(lines: Iterable[Statement], names: Iterable[str] = ()) -> tuple[Expression, ...]:
        return tuple(map(Reader((*names, *parameters), efd=True).expression, lines))

    there, back = file.values("toweierstrass"), file.values("fromweierstrass")
    if len(there) != 2 or not all(file.lines[name] for name in _COEFFICIENTS):
        return None
    for name in (name for name in _COEFFICIENTS if file.lines[name][1:]):
        raise file.lines[name][1].error(f"`{name}` is given twice", "keep one")
    coefficients = read(file.lines[name][0].tail(1) for name in _COEFFICIENTS)
    image = read(there.values(), coordinates)
    if back.keys() == set(coordinates):
        inverse = read((back[x] for x in coordinates), there)
        return WeierstrassForm(coefficients, tuple(there), image, inverse)
    return (
        WeierstrassForm(coefficients, coordinates, image, image) if image == coordinates else None
    )
