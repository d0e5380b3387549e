"""Proves that a model's laws make its curve a group, and that its Weierstrass form is right."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from opgen.algebra.laws import Laws
from opgen.errors import InputError
from opgen.ir.expression import value_of
from opgen.ir.model import Constants, Model, WeierstrassForm
from opgen.ir.operations import Op
from opgen.verify.obligations import Family, Obligation, Sample, Statement, Unproved, settle

_Point = Sequence[Any]


def curves_of(model: Model, constants: Constants) -> Family:
    return Family(model.characteristic, constants, model.coordinates, model.equations)


def laws_of(model: Model, sample: Sample) -> Laws[Any]:
    return Laws(model, sample.ring, sample.is_zero, sample.constants)


class _Axioms:
    """Each method states one thing of the general points P, Q and R."""

    def __init__(self, model: Model, form: WeierstrassForm | None, sample: Sample) -> None:
        self.laws, self.form = laws_of(model, sample), form
        self.p, self.q, self.r = sample.points

    def curve_has_support(self) -> bool:
        """Where two lines disagree with the curve's equation, that is the likelier fault."""
        try:
            laws = self.sum_is_on_curve(), self.double_is_on_curve()
            return self.image_is_on_form() or all(laws) if self.form else any(laws)
        except ZeroDivisionError:
            return True

    def sum_is_on_curve(self) -> bool:
        return self.laws.contains(self.laws.add(self.p, self.q))

    def double_is_on_curve(self) -> bool:
        return self.laws.contains(self.laws.double(self.p))

    def negative_is_on_curve(self) -> bool:
        return self.laws.contains(self.laws.negate(self.p))

    def is_commutative(self) -> bool:
        return self.laws.equal(self.laws.add(self.p, self.q), self.laws.add(self.q, self.p))

    def is_associative(self) -> bool:
        add, p, q, r = self.laws.add, self.p, self.q, self.r
        return self.laws.equal(add(add(p, q), r), add(p, add(q, r)))

    def negation_undoes_addition(self) -> bool:
        add, p, q = self.laws.add, self.p, self.q
        return self.laws.equal(add(add(p, q), self.laws.negate(q)), p)

    def doubling_is_addition(self) -> bool:
        add, p, q = self.laws.add, self.p, self.q
        return self.laws.equal(add(add(p, q), p), add(self.laws.double(p), q))

    def image_is_on_form(self) -> bool:
        if not self.form:
            return True
        a0, a1, a2, a3, a4, a6 = self.laws.values(self.form.coefficients)
        x, y = self._image(self.p)
        return self.laws.is_zero(a0 * y * (y + a1 * x + a3) - (((x + a2) * x + a4) * x + a6))

    def image_is_inverted(self) -> bool:
        if not self.form:
            return True
        image = dict(zip(self.form.coordinates, self._image(self.p), strict=True))
        known = {**self.laws.constants, **image}
        back = [value_of(x, self.laws.ring, known) for x in self.form.inverse]
        return self.laws.equal(back, self.p)

    def is_chord_and_tangent(self) -> bool:
        """The three laws are those of the Weierstrass form."""
        assert self.form
        laws, inverse = self.laws, self.laws.ring.inverse
        a0, a1, a2, a3, a4, _ = laws.values(self.form.coefficients)
        (x1, y1), (x2, y2) = self._image(self.p), self._image(self.q)

        def negative(x: Any, y: Any) -> _Point:
            return x, -y - a1 * x - a3

        def along(slope: Any, other: Any) -> _Point:
            x = a0 * slope * (slope + a1) - a2 - x1 - other
            return negative(x, y1 + slope * (x - x1))

        rise = (x1 + x1 + x1 + a2 + a2) * x1 + a4 - a0 * a1 * y1
        pairs = [
            (laws.add(self.p, self.q), along((y2 - y1) * inverse(x2 - x1), x2)),
            (laws.double(self.p), along(rise * inverse(a0 * (y1 + y1 + a1 * x1 + a3)), x1)),
            (laws.negate(self.p), negative(x1, y1)),
        ]
        return all(laws.equal(self._image(point), wanted) for point, wanted in pairs)

    def _image(self, point: _Point) -> _Point:
        assert self.form
        return self.laws.values(self.form.image, point)


_Axiom = Callable[[_Axioms], bool]

# Each with the line that it blames, in an order in which the first failure is the true fault.
_CHECKS: dict[_Axiom, tuple[str, str]] = {
    _Axioms.curve_has_support: ("curve", "the other lines of `{}` are not for this curve"),
    _Axioms.sum_is_on_curve: ("addition", "the addition of `{}` leaves the curve"),
    _Axioms.double_is_on_curve: ("doubling", "the doubling of `{}` leaves the curve"),
    _Axioms.negative_is_on_curve: ("negation", "the negation of `{}` leaves the curve"),
    _Axioms.is_commutative: ("addition", "`{}` has no group law: P + Q is not Q + P"),
    _Axioms.is_associative: ("addition", "`{}` has no group law: its addition is not associative"),
    _Axioms.negation_undoes_addition: ("negation", "the negation of `{}` does not give -P"),
    _Axioms.doubling_is_addition: ("doubling", "the doubling of `{}` does not give P + P"),
    _Axioms.image_is_on_form: ("weierstrass", "the curve of `{}` is not this Weierstrass curve"),
    _Axioms.image_is_inverted: ("fromweierstrass", "this map of `{}` does not undo the other"),
}
_SHARED = (
    *(_Axioms.sum_is_on_curve, _Axioms.double_is_on_curve, _Axioms.negative_is_on_curve),
    *(_Axioms.image_is_on_form, _Axioms.image_is_inverted),
)
_BY_FORM = (*_SHARED, _Axioms.is_chord_and_tangent)
# On a curve these imply associativity, whose own proof is far longer. The translations are
# birational, so the genus is below 2. In genus 1, P + Q is f(P) + f(Q) + c, and the last axiom
# makes f the identity. In genus 0 they form a line in PGL(2) that holds their squares: a group.
_BY_TWO_POINTS = (
    *_SHARED,
    *(_Axioms.is_commutative, _Axioms.negation_undoes_addition, _Axioms.doubling_is_addition),
)


def prove_group_law(model: Model) -> Unproved:
    """Raises InputError at the line that is wrong."""
    if not model.weierstrass:
        return _prove(model, model.weierstrass_form)
    if len(model.coordinates) != 2:
        cause = "a Weierstrass equation has two coordinates"
        raise InputError(cause, "remove this line", model.lines.get("weierstrass"))
    same = model.coordinates
    return _prove(
        model, model.weierstrass_form or WeierstrassForm((1, *model.weierstrass), same, same, same)
    )


@lru_cache
def _prove(model: Model, form: WeierstrassForm | None) -> Unproved:
    def all_of(*axioms: _Axiom) -> Statement:
        return lambda sample: all(axiom(_Axioms(model, form, sample)) for axiom in axioms)

    checks = dict(_CHECKS)
    if model.weierstrass:  # such curves pass between models, which must share their law
        cause = "the neutral element of `{}` is not a Weierstrass curve's point at infinity"
        checks[_Axioms.is_chord_and_tangent] = "weierstrass", cause
    remedy = "compare this with the `curve` line, and both with their source"
    obligations = [
        Obligation(all_of(axiom), cause.format(model.name), remedy, model.lines.get(line))
        for axiom, (line, cause) in checks.items()
    ]
    proofs = [all_of(*_BY_FORM)] if form else []
    if not model.weierstrass and len(model.equations) == len(model.coordinates) - 1:
        proofs.append(all_of(*_BY_TWO_POINTS))
    laws = (model.addition, model.doubling, model.negation)
    if any(step.op is Op.SELECT for law in laws for step in law.steps):
        proofs = []  # general points take only one branch
    fact = f"`{model.name}` has a group law"
    return settle(fact, curves_of(model, model.constants), obligations, proofs)
