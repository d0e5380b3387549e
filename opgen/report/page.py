"""Fills the page's template. Everything is escaped, except mathematics that opgen typeset."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from opgen.errors import InputError
from opgen.ir.cost import KINDS, CostModel
from opgen.ir.expression import Equation, Expression
from opgen.ir.nesting import statements
from opgen.ir.plan import SLOT_TYPES
from opgen.report.atomic import DOES_NOT_HIDE, HIDES
from opgen.report.dataflow import MAX_NODES, draw
from opgen.report.plot import plot
from opgen.report.subjects import MOST_SEARCHED, Progress, is_plan, study_formulas, study_plan
from opgen.report.typeset import Html
from opgen.verify.explanation import explain_counterexample
from opgen.version import VERSION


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
    progress: Progress = lambda _: None,
) -> Report:
    """`moves` is the budget of the search behind each Pareto front; 0 leaves the fronts out."""
    CostModel.parse(cost)
    arguments = list(map(str, inputs))
    named_plans = list(filter(is_plan, arguments))
    others = [argument for argument in arguments if argument not in named_plans]
    studies, errors = study_formulas(others, cost, moves, progress)
    plans = [study_plan(argument, cost, progress) for argument in named_plans]
    if errors and not (studies or plans):
        raise errors[0]
    costs = [study.priced.cost for study in studies]
    html = (
        _environment()
        .get_template("page.html.j2")
        .render(
            studies=studies,
            plans=plans,
            errors=errors,
            kinds={kind: KINDS[kind] for kind in KINDS if any(cost[kind] for cost in costs)},
            models=list(dict.fromkeys(study.priced.model for study in studies)),
            lacks_fronts=moves is None and len(studies) + len(errors) > MOST_SEARCHED,
        )
    )
    verdicts = [str(study.verdict.status) for study in studies]
    verdicts += ["refuted" if plan.faults else "proved" for plan in plans]
    return Report(html, (*verdicts, *["error"] * len(errors)), tuple(errors))


def _math(value: Expression | Equation) -> Markup:
    html = Html()
    text = html.equation(value) if isinstance(value, Equation) else html.expression(value)
    return Markup(f'<span class="math">{text}</span>')


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["math"] = _math
    environment.filters["number"] = lambda value: f"{round(float(value), 3):g}"
    environment.globals.update(
        draw=draw,
        plot=plot,
        statements=statements,
        explain_counterexample=explain_counterexample,
        slot_types=SLOT_TYPES,
        most_nodes=MAX_NODES,
        leakage=f"{HIDES} Not hidden: {'; '.join(DOES_NOT_HIDE)}.",
        version=VERSION,
    )
    return environment
