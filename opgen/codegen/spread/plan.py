"""A program as products of sums, where each sum is of small multiples of earlier products."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opgen.codegen.lowering.program import Lowering
from opgen.ir.operations import Op
from opgen.ir.program import Operand
from opgen.kernels.wide.limbs import Layout
from opgen.kernels.wide.sums import HEAVIEST

_RING = {Op.COPY, Op.ADD, Op.SUB, Op.NEG, Op.MUL, Op.SQUARE}
_LARGEST_SCALING = 2**30  # of a large multiple times what a limb above the top one is worth

# An input by its name, a product by its number, or None for the element 1.
Atom = str | int | None


class Part(NamedTuple):
    atom: Atom
    is_large: bool = False  # whether it is also multiplied by the plan's `large`


Form = tuple[tuple[Part, int], ...]  # each part with its multiple


def atoms(*forms: Form) -> list[Atom]:
    return [part.atom for form in forms for part, _ in form if part.atom is not None]


def is_polynomial(lowering: Lowering) -> bool:
    return all(step.op in _RING for step in lowering.steps)


def _weight(form: Form) -> int:
    return sum(abs(multiple) for part, multiple in form if part.atom is not None)


def _single(atom: Atom, multiple: int = 1) -> Form:
    return ((Part(atom), multiple),) if multiple else ()


class Plan:
    """With `carried`, an input c that a loop never changes is no factor of any product.

    Instead the plan takes c*v beside each other input v, as `c*v`, and gives c*v after the outputs.
    """

    def __init__(self, layout: Layout, lowering: Lowering, carried: str | None = None) -> None:
        self._layout, self._lowering, self._carried = layout, lowering, carried
        self.large = 1
        self._products: list[tuple[Form, Form]] = []
        self._values = {name: _single(name) for name in lowering.program.inputs}
        for step in lowering.steps:
            self._values[step.target] = self._apply(step.op, [*map(self._form, step.operands)])
        self.outputs = [self._form(name) for name in lowering.program.outputs]
        self.outputs += [*map(self._times_carried, self.outputs)] if carried else []
        self.products = {i: self._products[i] for i in sorted(self._needed(self.outputs))}

    def _form(self, operand: Operand) -> Form:
        if isinstance(operand, str) and operand in self._values:
            return self._values[operand]
        constant = operand if isinstance(operand, int) else self._lowering.constants[operand]
        return _single(None, int(constant) % self._layout.p)

    def _apply(self, op: Op, forms: Sequence[Form]) -> Form:
        if op in (Op.MUL, Op.SQUARE):
            return self._times(forms[0], forms[-1])
        signs = {Op.COPY: (1,), Op.NEG: (-1,), Op.ADD: (1, 1), Op.SUB: (1, -1)}[op]
        total = self._sum(zip(forms, signs, strict=True))
        return total if 2 * _weight(total) <= HEAVIEST else self._product(total, _single(None))

    def _sum(self, terms: Iterable[tuple[Form, int]]) -> Form:
        total: Counter[Part] = Counter()
        for form, factor in terms:
            total.update({part: multiple * factor for part, multiple in form})
        total[Part(None)] %= self._layout.p
        return tuple(sorted(((part, k) for part, k in total.items() if k), key=repr))

    def _times(self, a: Form, b: Form) -> Form:
        p = self._layout.p
        for one, other in ((a, b), (b, a)):
            if self._carried and one == _single(self._carried):
                return self._times_carried(other)
            if atoms(one):
                continue
            k = min(constant := sum(k for _, k in one), constant - p, key=abs)
            if 2 * abs(k) * _weight(other) <= HEAVIEST:
                return self._sum([(other, k)])
            is_plain = not any(part.is_large or part.atom is None for part, _ in other)
            if is_plain and self.large in (1, k) and 0 < k * self._layout.fold <= _LARGEST_SCALING:
                self.large = k
                return tuple((Part(part.atom, True), multiple) for part, multiple in other)
        return self._product(a, b)

    def _product(self, a: Form, b: Form) -> Form:
        if (a, b) not in self._products:
            self._products.append((a, b))
        return _single(self._products.index((a, b)))

    def _times_carried(self, form: Form) -> Form:
        """Of a product, the factor that holds fewer such multiples already."""

        def of(part: Part) -> Form:
            if not isinstance(part.atom, int):
                result = _single(f"{self._carried}*{part.atom}")
            else:
                a, b = sorted(self._products[part.atom], key=self._degree)
                result = self._product(self._times_carried(a), b)
            return tuple((x._replace(is_large=part.is_large), k) for x, k in result)

        return self._sum((of(part), multiple) for part, multiple in form)

    def _degree(self, form: Form) -> int:
        def of(atom: Atom) -> int:
            if isinstance(atom, int):
                return sum(map(self._degree, self._products[atom]))
            return str(atom).count("*")

        return max(map(of, atoms(form)), default=0)

    def _needed(self, forms: Iterable[Form]) -> set[int]:
        found = {x for x in atoms(*forms) if isinstance(x, int)}
        return found.union(*(self._needed(self._products[i]) for i in found))

    @property
    def inputs(self) -> set[str]:
        return self.inputs_of(self.products) | {
            x for x in atoms(*self.outputs) if isinstance(x, str)
        }

    def inputs_of(self, products: Iterable[int]) -> set[str]:
        return {x for i in products for x in atoms(*self.products[i]) if isinstance(x, str)}

    def rounds(self) -> list[list[int]]:
        """Each product is as late as it can be, so an early round waits for as little as it can."""
        depths: dict[Atom, int] = {}
        for i, pair in self.products.items():
            depths[i] = 1 + max((depths.get(atom, 0) for atom in atoms(*pair)), default=0)
        waiting, rounds = sorted(self.products, key=lambda i: -depths[i]), list[list[int]]()
        while waiting:
            read = atoms(*(form for i in waiting for form in self.products[i]))
            rounds.insert(0, [i for i in waiting if i not in read][: self._layout.lanes])
            waiting = [i for i in waiting if i not in rounds[0]]
        return rounds

    def move_multiples_inwards(self) -> None:
        """A product that one output alone reads takes its multiple, which leaves a plain sum."""
        uses = Counter(atoms(*self.outputs, *(x for pair in self.products.values() for x in pair)))

        def moved(part: Part, multiple: int) -> tuple[Part, int]:
            if not isinstance(part.atom, int) or uses[part.atom] > 1 or multiple == 1:
                return part, multiple
            a, b = sorted(self.products[part.atom], key=_weight)
            if abs(multiple) * _weight(a) > HEAVIEST:
                return part, multiple
            self.products[part.atom] = (self._sum([(a, multiple)]), b)
            return part, 1

        self.outputs = [tuple(moved(*term) for term in form) for form in self.outputs]
