"""Fills the page's template. Everything is escaped, except mathematics that opgen typeset."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from opgen.errors import InputError
from opgen.ir.cost import KINDS, Cost, CostModel, cost_of
from opgen.ir.expression import Equation, Expression
from opgen.ir.formula import Formula
from opgen.ir.nesting import statements
from opgen.ir.plan import SLOT_TYPES, Plan
from opgen.report.atomic import DOES_NOT_HIDE, HIDES
from opgen.report.dataflow import MAX_NODES, draw
from opgen.report.plot import plot
from opgen.report.typeset import Html
from opgen.search.front import registers_of
from opgen.verify import Verdict
from opgen.verify.explanation import explain_counterexample
from opgen.version import VERSION


@dataclass(frozen=True)
class PricedFormula:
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
class FormulaSection:
    """A formula with its verdict, and the proved Pareto front that a search from it found."""

    label: str
    priced: PricedFormula
    verdict: Verdict
    front: tuple[PricedFormula, ...] = ()


@dataclass(frozen=True)
class PlanSection:
    plan: Plan
    faults: tuple[str, ...]
    optimality: str


def render_page(
    formulas: Sequence[FormulaSection],
    plans: Sequence[PlanSection],
    errors: Sequence[InputError],
    lacks_fronts: bool,
) -> str:
    costs = [section.priced.cost for section in formulas]
    template = environment().get_template("page.html.j2")
    return template.render(
        formulas=formulas,
        plans=plans,
        errors=errors,
        kinds={kind: KINDS[kind] for kind in KINDS if any(cost[kind] for cost in costs)},
        models=list(dict.fromkeys(section.priced.model for section in formulas)),
        lacks_fronts=lacks_fronts,
    )


def _math(value: Expression | Equation) -> Markup:
    html = Html()
    text = html.equation(value) if isinstance(value, Equation) else html.expression(value)
    return Markup(f'<span class="math">{text}</span>')


def environment() -> Environment:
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
