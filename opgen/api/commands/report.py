"""`opgen report`: proves, searches and packs whatever the page is about."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from opgen.campaign.atlas import atlas_of
from opgen.campaign.store import is_campaign, open_store
from opgen.dsl.blocks import split_blocks
from opgen.errors import InputError
from opgen.files import read_text
from opgen.ir.cost import CostModel
from opgen.ir.formula import Formula
from opgen.library.inputs import read_inputs
from opgen.library.plans import load_plan, plan_names
from opgen.progress import Progress, silent
from opgen.report.atlas import render_atlas
from opgen.report.atomic import optimality
from opgen.report.page import FormulaSection, PlanSection, PricedFormula, render_page
from opgen.search.atomic.limits import Limits
from opgen.search.atomic.search import pack
from opgen.search.optimize import optimize
from opgen.search.options import Options
from opgen.search.walk import Budget
from opgen.verify import verify
from opgen.verify.tables import find_faults

_DEFAULT_MOVES = 20_000
_MOST_SEARCHED = 8  # without a budget from the user, a longer report has no fronts
_QUICK_PACKING = Limits(patterns=1, effort=20)


@dataclass(frozen=True)
class Report:
    """`verdicts` has a word for each formula and plan, and `errors` the inputs not read."""

    html: str
    verdicts: tuple[str, ...]
    errors: tuple[InputError, ...]


def report(
    inputs: Iterable[str | Path],
    cost: str = "",
    moves: int | None = None,
    progress: Progress = silent,
) -> Report:
    """`moves` is the budget of the search behind each Pareto front; 0 leaves the fronts out."""
    arguments = list(map(str, inputs))
    if campaigns := [Path(x) for x in arguments if is_campaign(Path(x))]:
        if arguments[1:]:
            cause = f"`{campaigns[0]}` is a campaign, whose atlas is a page of its own"
            raise InputError(cause, "report on it alone")
        return _atlas(campaigns[0], cost, progress)
    CostModel.parse(cost)
    named_plans = list(filter(_is_plan, arguments))
    found = list(read_inputs(x for x in arguments if x not in named_plans))
    lacks_fronts = moves is None and len(found) > _MOST_SEARCHED
    if moves is None:
        moves = 0 if lacks_fronts else _DEFAULT_MOVES
    formulas, errors = [], []
    for each in found:
        progress(f"proving {each.label}")
        try:
            formulas.append(_formula_section(each.formula(), cost, moves))
        except InputError as error:
            errors.append(error)
    plans = [_plan_section(argument, cost, progress) for argument in named_plans]
    if errors and not (formulas or plans):
        raise errors[0]
    verdicts = [str(section.verdict.status) for section in formulas]
    verdicts += ["refuted" if section.faults else "proved" for section in plans]
    verdicts += ["error" for _ in errors]
    html = render_page(formulas, plans, errors, lacks_fronts)
    return Report(html, tuple(verdicts), tuple(errors))


def _atlas(folder: Path, cost: str, progress: Progress) -> Report:
    CostModel.parse(cost, constants=None)
    with open_store(folder) as store:
        atlas = atlas_of(store, [cost] if cost else store.costs(), progress)
    if not atlas.records:
        raise InputError("this campaign has no finished job", f"run `opgen campaign {folder}`")
    return Report(render_atlas(atlas), ("proved",) * len(atlas.records), ())


def _is_plan(argument: str) -> bool:
    if not os.path.isfile(argument):
        return argument in plan_names() and not os.path.exists(argument)
    blocks = split_blocks(read_text(Path(argument)), argument) if argument.endswith(".op") else []
    return any(block.kind == "plan" for block in blocks)


def _formula_section(formula: Formula, weights: str, moves: int) -> FormulaSection:
    model = CostModel.parse(weights, formula.characteristic)
    section = FormulaSection(formula.full_name, PricedFormula(formula, model), verify(formula))
    if not (moves and section.verdict.is_proved):
        return section
    result = optimize(formula, model, Options(Budget(moves), whole_front=True))
    if result.was_interrupted:
        raise KeyboardInterrupt
    return replace(section, front=tuple(PricedFormula(other, model) for other in result.front))


def _plan_section(argument: str, weights: str, progress: Progress) -> PlanSection:
    plan = load_plan(argument).with_weights(weights)
    if plan.tables:
        return PlanSection(plan, tuple(map(str, find_faults(plan))), "The plan's own tables.")
    packed = pack(plan, _QUICK_PACKING, progress)
    return PlanSection(packed.plan, (), optimality(packed))
