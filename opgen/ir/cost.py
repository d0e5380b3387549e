"""Counting a program's operations, and weighing the count."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from opgen.errors import InputError, Location, suggest
from opgen.ir.constant_prices import ConstantPrices
from opgen.ir.elementary import elementary
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE, Constants
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Program, Step, evaluate, is_anonymous
from opgen.ir.rounds import Task, Timing, task, timing

KINDS = {
    "I": "inverse",
    "M": "product",
    "S": "square",
    "C": "cube",
    "Q": "fourth power, counted as written",
    "D": "product by a curve constant",
    "R": "square or cube root",
    "H": "half-trace or third-trace",
    "T": "trace",
    "A": "sum, difference or select",
    "N": "negation",
    "K": "small multiple, or a half",
}
LARGEST_SMALL_MULTIPLE = 256

_EFD_KINDS = {"add": "A", r"\^3": "C", r"\^4": "Q", r"\*\d+": "K", r"\*\w+": "D"}

_KIND_OF_OP = {
    Op.ADD: "A",
    Op.SUB: "A",
    Op.SELECT: "A",
    Op.NEG: "N",
    Op.SQUARE: "S",
    Op.CUBE: "C",
    Op.INVERSE: "I",
    Op.FROBENIUS: "D",
    Op.SQRT: "R",
    Op.CBRT: "R",
    Op.TRACE: "T",
    Op.HALF_TRACE: "H",
    Op.THIRD_TRACE: "H",
}


@dataclass(frozen=True)
class Cost:
    """How many operations of each kind: `cost["M"]`."""

    counts: tuple[tuple[str, int], ...] = ()
    # What was counted, for a model that prices each constant by its value.
    program: Program | None = field(default=None, compare=False, repr=False)
    constants: Constants = field(default=Constants(), compare=False, repr=False)

    @classmethod
    def of(cls, kinds: Iterable[str]) -> "Cost":
        tally = Counter(kinds)
        return cls(tuple((kind, tally[kind]) for kind in KINDS if tally[kind]))

    def __getitem__(self, kind: str) -> int:
        return dict(self.counts).get(kind, 0)

    def __str__(self) -> str:
        return " + ".join(f"{count}{kind}" for kind, count in self.counts) or "0M"

    def as_dict(self) -> dict[str, int]:
        return {kind: self[kind] for kind in KINDS}

    def matches(self, stated: Mapping[str, int]) -> bool:
        """Papers always give I, M, S and C; the cheaper kinds count only where stated."""
        return all(self[kind] == stated.get(kind, 0) for kind in {*"IMSC", *stated})


def parse_counts(text: str, location: Location | None = None) -> dict[str, int]:
    """`1M + 8S + 0D`, or the EFD's `1M + 8S + 1*a + 10add + 2*2`, as a table."""
    counts: dict[str, int] = {}
    for term in map(str.strip, text.removesuffix(".").split("+")):
        word = term.lstrip("0123456789")
        number, word = term.removesuffix(word), word.strip()
        kind = next((k for pattern, k in _EFD_KINDS.items() if re.fullmatch(pattern, word)), word)
        if kind not in KINDS or len(number) > 9:
            remedy = f"write it like `1M + 8S + 1D`, with the letters {', '.join(KINDS)}"
            raise InputError(f"`{term}` is not an operation count", remedy, location)
        counts[kind] = counts.get(kind, 0) + int(number or 1)
    return counts


def has_stated_cost(formula: Formula) -> bool:
    """A cost in the EFD's words may also be the count of the text as written."""
    stated = parse_counts(formula.stated_cost)
    is_in_efd_words = any(re.search(pattern, formula.stated_cost) for pattern in _EFD_KINDS)
    return cost_of(formula).matches(stated) or (
        is_in_efd_words and cost_as_written(formula).matches(stated)
    )


def step_kinds(program: Program, signs: Iterable[str] = ()) -> dict[str, str]:
    """The kind of each step of an elementary program. Copies and constants have none."""
    constants = program.constant_names()
    literals = _literal_values(program, signs)

    def constant_kind(operand: Operand) -> str | None:
        value = Fraction(operand) if isinstance(operand, int) else literals.get(str(operand))
        if value is None:
            return "D" if operand in constants else None
        if abs(value) == 1:
            return "N" if value < 0 else ""
        is_small = value.denominator == 1 and abs(value) <= LARGEST_SMALL_MULTIPLE
        return "K" if is_small or abs(value) == Fraction(1, 2) else "D"

    def kind(step: Step) -> str:
        if step.op is not Op.MUL:
            return _KIND_OF_OP.get(step.op, "")
        return next((k for k in map(constant_kind, step.operands) if k is not None), "M")

    kinds = {step.target: kind(step) for step in program.steps if step.target not in constants}
    return {name: kind for name, kind in kinds.items() if kind}


def _literal_values(program: Program, signs: Iterable[str]) -> dict[str, Fraction]:
    """The constants that are plain numbers, taking a sign at its dearer value."""
    values = dict.fromkeys(signs, Fraction(-1))
    for step in program.steps:
        if not values.keys() >= set(step.reads):
            continue
        x = [values[o] if isinstance(o, str) else Fraction(o) for o in step.operands]
        if any(max(abs(v.numerator), v.denominator) > 1 << 32 for v in x):
            continue
        match step.op:
            case Op.COPY:
                values[step.target] = x[0]
            case Op.NEG:
                values[step.target] = -x[0] if x[0] != -1 else x[0]
            case Op.MUL | Op.SQUARE:
                values[step.target] = x[0] * x[-1]
            case Op.INVERSE if x[0]:
                values[step.target] = 1 / x[0]
    return values


def count(program: Program, characteristic: int, signs: Iterable[str] = ()) -> Cost:
    """What one call costs. Arithmetic among constants is done beforehand, and is free."""
    program, signs = elementary(program, characteristic), tuple(signs)
    constants = Constants(tuple(x for x in program.constants if x not in signs), signs)
    return Cost(Cost.of(step_kinds(program, signs).values()).counts, program, constants)


def cost_of(formula: Formula) -> Cost:
    constants = formula.constants
    cost = count(formula.program, formula.characteristic, constants.signs)
    return replace(cost, constants=constants)


def cost_as_written(formula: Formula) -> Cost:
    """The EFD's count: the text as it stands, with `x*x` as M and a negation as A."""
    parameters = set(formula.program.constants)
    # The EFD groups `2*a*X` from the right, which makes its second product a D too.
    for step in formula.program.steps:
        if step.op is Op.MUL and is_anonymous(step.target) and parameters.issuperset(step.reads):
            parameters.add(step.target)

    def kinds(step: Step) -> str:
        match step.op, step.operands:
            case Op.MUL, operands if any(isinstance(x, int) for x in operands):
                return "K"
            case Op.MUL, operands:
                return "D" if parameters.intersection(operands) else "M"
            case Op.DIV, (_, int()):
                return "K"
            case Op.DIV, (top, _):
                return "I" + kinds(Step(step.target, Op.MUL, (top, step.target)))
            case Op.NEG, _:
                return "A"
            case Op.POWER, (_, 4):
                return "Q"
            case Op.POWER | Op.FROBENIUS, _:
                alone = Program(step.reads, (), (step,), ())
                return "".join(k * n for k, n in count(alone, formula.characteristic).counts)
            case _:
                return _KIND_OF_OP.get(step.op, "")

    return Cost.of("".join(map(kinds, formula.program.steps)))


_FIELD_WEIGHTS = {
    LARGE: {"I": 100, "M": 1, "S": 0.8, "C": 1.8, "R": 300, "H": 5, "T": 0.1},
    2: {"I": 100, "M": 1, "S": 0.2, "C": 1.2, "R": 1, "H": 5, "T": 0.1},
    3: {"I": 100, "M": 1, "S": 1, "C": 0.05, "R": 0.5, "H": 5, "T": 0.1},
}
PRESETS = {
    "default": {"D": 0.5, "A": 0.05},
    "efd": {"D": 0.0, "A": 0.0},
    "small-constants": {"D": 0.05, "A": 0.01},
    "large-constants": {"D": 1.0, "A": 0.05},
    "thesis": {"D": 1.0, "A": 0.2, "N": 0.1},
    "by-value": {"D": 1.0, "A": 0.05},
}


@dataclass(frozen=True)
class CostModel:
    """The price of each kind of operation, in products: `model["S"]`.

    If `is_by_value`, a product by a constant is priced by `ConstantPrices`, and not as a D or a K.
    With several `lanes`, a program's price is the time of its rounds of products.
    """

    weights: tuple[tuple[str, float], ...]
    named: tuple[tuple[str, float], ...] = ()  # constants with a price of their own
    is_by_value: bool = False
    characteristic: int = LARGE
    lanes: int = 1

    @classmethod
    def parse(
        cls,
        text: str = "",
        characteristic: int = LARGE,
        base: str = "",
        constants: Collection[str] | None = (),
    ) -> "CostModel":
        """A preset, weights such as `S=0.8,D=0,xi=0.05`, or a preset and then weights.

        What `text` leaves open comes from `base`, then from the field. N and K follow A.
        Of names that are no operation, it takes those in `constants`, or any if that is None.
        """
        weights = {**_FIELD_WEIGHTS.get(characteristic, _FIELD_WEIGHTS[LARGE])}
        for layer in ("default", base, text):
            stated = _parse_weights(layer, constants)
            if "A" in stated:
                weights |= {"N": stated["A"] / 2, "K": stated["A"]}
            weights |= stated
        weights.setdefault("Q", 2 * weights["S"])
        named = tuple((name, weight) for name, weight in weights.items() if name not in KINDS)
        is_by_value = bool(named) or "by-value" in (*_items(base), *_items(text))
        kinds = tuple((kind, float(weights[kind])) for kind in KINDS)
        return cls(kinds, named, is_by_value, characteristic)

    def __getitem__(self, kind: str) -> float:
        return dict(self.weights)[kind]

    def __str__(self) -> str:
        weights = (f"{x}={weight:g}" for x, weight in (*self.weights, *self.named) if x != "Q")
        return ",".join([*["by-value"] * self.is_by_value, *weights])

    def price(self, cost: Cost) -> float:
        """Rounded, so that equal prices compare equal."""
        weights = dict(self.weights)
        if self.lanes > 1 and cost.program:
            return self.timing(cost).price
        if self.is_by_value and cost.program:
            return round(math.fsum(self._step_prices(cost.program, cost.constants)), 9)
        return round(math.fsum(weights[kind] * count for kind, count in cost.counts), 9)

    def timing(self, cost: Cost) -> Timing:
        """Of the program that was counted."""
        assert cost.program
        kinds = step_kinds(cost.program, cost.constants.signs)
        prices = [self[kind] for kind in kinds.values()]
        if self.is_by_value:
            prices = list(self._step_prices(cost.program, cost.constants))
        price_of = dict(zip(kinds, prices, strict=True))
        places: dict[str, list[int]] = {}
        tasks: list[Task] = []
        for step in cost.program.steps:
            places[step.target] = [place for x in step.reads for place in places.get(x, ())]
            if step.target in kinds:
                tasks.append(task(kinds[step.target], price_of[step.target], places[step.target]))
                places[step.target] = [len(tasks) - 1]
        return timing(tasks, self.lanes)

    def constant_prices(self, constants: Constants) -> ConstantPrices:
        return ConstantPrices(dict(self.weights), dict(self.named), self.characteristic, constants)

    def _step_prices(self, program: Program, constants: Constants) -> Iterable[float]:
        prices, names = self.constant_prices(constants), program.constant_names()
        steps = tuple(step for step in program.steps if step.target in names)
        values = evaluate(replace(program, steps=steps), prices, prices.names)
        kinds = step_kinds(program, constants.signs)
        for step in (step for step in program.steps if step.target in kinds):
            if step.op is Op.MUL and kinds[step.target] in "DK":
                factor = next(x for x in step.operands if isinstance(x, int) or x in names)
                yield (prices.integer(factor) if isinstance(factor, int) else values[factor]).price
            else:
                yield self[kinds[step.target]]


def _items(text: str) -> list[str]:
    return [item for item in re.split(r"[,;\s]+", re.sub(r"\s*=\s*", "=", text)) if item]


def _parse_weights(text: str, constants: Collection[str] | None) -> dict[str, float]:
    weights: dict[str, float] = {}
    usage = f"give a preset ({', '.join(PRESETS)}) or weights such as `S=0.8,D=0,A=0`"
    for item in _items(text):
        kind, is_weight, number = item.partition("=")
        if not is_weight:
            if item not in PRESETS:
                raise InputError(f"`{item}` is not a cost model", suggest(item, PRESETS, usage))
            weights |= PRESETS[item]
            continue
        if kind not in KINDS and constants is not None and kind not in constants:
            cause = f"`{kind}` is not an operation{' or a constant' if constants else ''}"
            raise InputError(cause, f"use one of {', '.join([*KINDS, *constants])}")
        try:
            weights[kind] = float(number.removesuffix("M"))
        except ValueError:
            weights[kind] = math.nan
        if not 0 <= weights[kind] <= 1e6:
            raise InputError(f"`{item}` is not a weight from 0 to a million", usage)
    return weights
