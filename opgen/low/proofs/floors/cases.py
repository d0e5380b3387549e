"""Splits a proof into cases, and asks Z3 which of them can occur."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import z3

from opgen.low.domain import Stuck
from opgen.low.proofs.linear import ONE, Linear, Unknown

_MOST_CASES = 1024
_WORK = 2_000_000  # of one query, in Z3's units, which are the same on every machine
_MILLISECONDS = 20_000  # Z3 does not count all its work on long integers


@dataclass(frozen=True)
class _Condition:
    form: Linear
    modulus: int
    holds: bool


def solved(constraints: Iterable[Any]) -> tuple[bool, Any]:
    """Whether they may hold together, and a model if Z3 finds one."""
    solver = z3.SimpleSolver()
    solver.set(rlimit=_WORK, timeout=_MILLISECONDS)
    solver.add(*constraints)
    answer = solver.check()
    return answer != z3.unsat, solver.model() if answer == z3.sat else None


class Cases:
    """Run a proof in the body of `for _ in cases.each()`. It must ask the same on each run."""

    def __init__(self) -> None:
        self._constraint = cache(_constraint)
        self._formula = cache(_formula)
        self._pending: list[list[tuple[bool, bool]]] = []
        self._answers: list[tuple[bool, bool]] = []  # each, and whether the other could occur too
        self._asked: dict[tuple[Linear, int], bool] = {}
        self._assumed: list[_Condition] = []

    def each(self) -> Iterator[None]:
        self._pending = [[]]
        for _ in range(_MOST_CASES):
            self._answers, self._asked, self._assumed = self._pending.pop(), {}, []
            yield
            if not self._pending:
                return
        raise Stuck(f"its masks and branches make more than {_MOST_CASES} cases")

    def is_multiple(self, form: Linear, modulus: int) -> bool:
        """In this case. If the form may or may not be one, the latter is left for a later case."""
        if not form.unknowns:
            return (form.least % modulus if modulus else form.least) == 0
        if (form, modulus) not in self._asked:
            if len(self._asked) == len(self._answers):
                may_fail = self._solved(_Condition(form, modulus, False))[0]
                may_hold = not may_fail or self._solved(_Condition(form, modulus, True))[0]
                if may_hold and may_fail:
                    self._pending.append([*self._answers, (False, True)])
                self._answers.append((may_hold, may_hold and may_fail))
            holds, is_open = self._answers[len(self._asked)]
            self._asked[form, modulus] = holds
            if is_open:
                self._assumed.append(_Condition(form, modulus, holds))
        return self._asked[form, modulus]

    def is_zero(self, form: Linear) -> bool:
        return self.is_multiple(form, 0)

    def example(self, form: Linear) -> int | None:
        """A value that it takes in this case, if Z3 finds one."""
        model = self._solved(_Condition(form, 1, True))[1]
        return None if model is None else int(model.eval(_term(form), True).as_long())

    def _solved(self, condition: _Condition) -> tuple[bool, Any]:
        conditions = [*self._assumed, condition]
        unknowns = list(dict.fromkeys(u for x in conditions for u in x.form.unknowns))
        for unknown in unknowns:
            if unknown.definition:
                unknowns += [u for u in unknown.definition[0].unknowns if u not in unknowns]
        constraints = [self._constraint(unknown, unknown.definition) for unknown in unknowns]
        return solved([*constraints, *map(self._formula, conditions)])


def _constraint(unknown: Unknown, definition: tuple[Linear, int] | None) -> Any:
    x = _variable(unknown)
    defining = [_term(definition[0]) == definition[1] * x] if definition else []
    return z3.And(unknown.least <= x, x <= unknown.most, *defining)


def _variable(unknown: Unknown) -> Any:
    return z3.IntVal(1) if unknown is ONE else z3.Int(unknown.rank)


def _term(form: Linear) -> Any:
    return z3.Sum([c * _variable(unknown) for unknown, c in form.terms.items()] or [z3.IntVal(0)])


def _formula(condition: _Condition) -> Any:
    value = _term(condition.form)
    rest = value % condition.modulus if condition.modulus else value
    return rest == 0 if condition.holds else rest != 0
