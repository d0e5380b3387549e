"""Multiplications that divide P by 2 or by 3 for each digit."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from opgen.codegen.algorithms.methods import Method
from opgen.codegen.algorithms.recoding.windows import Window
from opgen.codegen.algorithms.windows.sliding import load_windowed
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.coordinates import is_affine, is_projective, same_coordinates
from opgen.codegen.selection.jobs import Job
from opgen.codegen.selection.models import library_formulas
from opgen.codegen.selection.workload import Workload
from opgen.ir.model import Coordinates
from opgen.ir.roles import ADD, HALVE, THIRD, Role, role_of
from opgen.low import Module
from opgen.words import count_of

_SOURCE = Path(__file__).with_suffix(".low")
_BITS_FOR_A_PRODUCT = 100  # of `half_trace_vartime`, whose table soon outgrows the first cache


@dataclass(frozen=True)
class Division:
    """The coordinates in which P is divided, and those of the sums."""

    context: Context
    base: int

    @property
    def name(self) -> str:
        return "halve-and-add" if self.base == 2 else "third-and-add"

    @property
    def role(self) -> Role:
        return HALVE if self.base == 2 else THIRD

    @cached_property
    def space(self) -> Coordinates:
        selector = self.context.selector

        def jobs(space: Coordinates) -> list[Job]:
            return [Job(self.role, (source,), space) for source in (space, selector.affine)]

        spaces = (x for x in selector.systems.values() if not is_projective(x))
        able = [x for x in spaces if all(map(selector.has, jobs(x)))] or [selector.affine]
        return min(able, key=lambda space: selector.price(jobs(space)[0]))

    @cached_property
    def price(self) -> float:
        """Of one division, in variable time."""
        selector, job = self.context.selector, Job(self.role, (self.space,), self.space)
        tabled = self.context.curve.field.m / _BITS_FOR_A_PRODUCT
        saved = max(selector.cost_model["H"] - tabled, 0) if self.base == 2 else 0
        return selector.price(job) - saved * (2 if self.context.curve.cofactor % 4 == 0 else 1)

    @cached_property
    def _direct_sum(self) -> Job | None:
        """An addition that the library has for a point as a division leaves it."""
        for formula in library_formulas(self.context.curve) if not is_affine(self.space) else ():
            if role_of(formula) == ADD and same_coordinates(formula.inputs[1].space, self.space):
                space = formula.inputs[0].coordinates
                if self.context.selector.has(job := Job(ADD, (space, self.space), space)):
                    return job
        return None

    @property
    def adds_directly(self) -> bool:
        return self._direct_sum is not None

    @cached_property
    def G(self) -> Module:
        if self._direct_sum:
            return self.context.points(self._direct_sum.output.name)
        return self.context.points(Workload(self.name, {"mixed-add": 1, "add": 0.3}))

    @property
    def addition_price(self) -> float:
        if self._direct_sum:
            return self.context.selector.price(self._direct_sum)
        return self.context.price("mixed-add", self.G)

    def _export_others(self) -> None:
        """Hosts of the first release may call the `formula_*` that these algorithms then used."""
        selector, affine = self.context.selector, self.context.selector.affine
        if self.base == 3:
            jobs = [selector.job(x, affine) for x in ("add", "double")]
            jobs.append(selector.job("triple", self.context.points().space))
        else:
            spaces = (
                x for x in selector.systems.values() if not (is_projective(x) or is_affine(x))
            )
            able = [x for x in spaces if x != self.space and selector.has(selector.job(HALVE, x))]
            jobs = [selector.job(y, x) for x in able for y in (HALVE, "from-affine", "to-affine")]
        for job in filter(selector.has, jobs):
            self.context.functions.of(selector.get(job))

    def and_add(self, window: Window, divisions: int) -> Method:
        """For integers below base^divisions."""
        context, count, divisor = self.context, len(window.multiples), self.base**divisions

        def load() -> object:
            self._export_others()
            module = load_windowed(
                context,
                window,
                divisor,
                _SOURCE,
                G=self.G,
                Divided=context.structs.of(self.space),
                DIVIDE=self.role,
                ADDS_DIRECTLY=self.adds_directly,
            )
            return module.divide_and_add_vartime

        price = divisions * self.price + 2 * (count - 1) * context.price("add", self.G)
        price += max(divisions * window.density - count, 0) * self.addition_price
        summary = f"{self.name} with signed windows of width {window.width}"
        summary += f" ({count_of(count, 'point')})"
        return Method(summary, price, count, self.G, load, divisor)
