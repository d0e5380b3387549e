"""Proves, searches and packs whatever a report is about."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opgen.dsl.blocks import split_blocks
from opgen.errors import InputError
from opgen.files import read_text
from opgen.ir.cost import Cost, CostModel, cost_of
from opgen.ir.formula import Formula
from opgen.ir.plan import Plan
from opgen.library.inputs import Input, read_inputs
from opgen.library.plans import load_plan, plan_names
from opgen.report.atomic import standing
from opgen.search.atomic.limits import Limits
from opgen.search.atomic.search import pack
from opgen.search.front import registers_of
from opgen.search.optimize import optimize
from opgen.search.options import Options
from opgen.search.walk import Budget
from opgen.verify import Verdict, verify
from opgen.verify.tables import find_faults

DEFAULT_MOVES = 20_000
MOST_SEARCHED = 8  # without a budget from the user, a longer report has no fronts
_QUICK_PACKING = Limits(patterns=1, effort=20)

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Priced:
    formula: Formula
    model: CostModel

    @property
    def cost(self) -> Cost:
        return cost_of(self.formula)

    @property
    def price(self) -> float:
        return self.model.price(self.cost)

    @property
    def registers(self) -> int:
        return registers_of(self.formula)


@dataclass(frozen=True)
class Studied:
    """A formula with its verdict, and the proved Pareto front that a search from it found."""

    label: str
    priced: Priced
    verdict: Verdict
    front: tuple[Priced, ...] = ()


@dataclass(frozen=True)
class StudiedPlan:
    plan: Plan
    faults: tuple[str, ...]
    standing: str


def is_plan(argument: str) -> bool:
    if not os.path.isfile(argument):
        return argument in plan_names() and not os.path.exists(argument)
    blocks = split_blocks(read_text(Path(argument)), argument) if argument.endswith(".op") else []
    return any(block.kind == "plan" for block in blocks)


def study_formulas(
    arguments: Iterable[str], weights: str, moves: int | None, progress: Progress
) -> tuple[list[Studied], list[InputError]]:
    inputs: Sequence[Input] = list(read_inputs(arguments))
    if moves is None:
        moves = DEFAULT_MOVES * (len(inputs) <= MOST_SEARCHED)
    studies, errors = [], []
    for found in inputs:
        progress(f"studying {found.label}")
        try:
            studies.append(_study(found, weights, moves))
        except InputError as error:
            errors.append(error)
    return studies, errors


def _study(found: Input, weights: str, moves: int) -> Studied:
    formula = found.formula()
    model = CostModel.parse(weights, formula.characteristic)
    study = Studied(formula.full_name, Priced(formula, model), verify(formula))
    if not (moves and study.verdict.is_proved):
        return study
    result = optimize(formula, model, Options(Budget(moves), whole_front=True))
    if result.was_interrupted:
        raise KeyboardInterrupt
    return replace(study, front=tuple(Priced(rival, model) for rival in result.front))


def study_plan(argument: str, weights: str, progress: Progress) -> StudiedPlan:
    plan = load_plan(argument).with_weights(weights)
    if plan.tables:
        return StudiedPlan(plan, tuple(map(str, find_faults(plan))), "The plan's own tables.")
    packed = pack(plan, _QUICK_PACKING, progress)
    return StudiedPlan(packed.plan, (), standing(packed))
