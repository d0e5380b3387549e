"""Writes each subject's front as an `.op` file, and sums up its best under each cost model."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opgen.campaign.standings import Standings
from opgen.campaign.store import Agenda, Store
from opgen.files import write_text
from opgen.ir.formula import Formula
from opgen.library import format_op
from opgen.report.text import printable

_FOLDER = "best"
_LONGEST_NAME = 120


@dataclass(frozen=True)
class Best:
    """The cheapest proved formula for one input under one cost model."""

    name: str
    input: str
    cost_model: str
    price: float
    cost: str
    start_price: float | None  # a claim has none
    path: str  # `FILE.op:NAME`


def export(store: Store, agenda: Agenda, folder: Path) -> Iterator[Best]:
    """Leaves out a subject until one of its jobs has finished."""
    subjects, namesakes = store.subjects(), Counter[str]()
    for subject in subjects.values():
        # Earlier subjects keep their files' names when later ones join.
        stem = _stem(Standings(store, subject, before_round=1).start)
        namesakes[stem.lower()] += 1
        if subject.id in agenda.subjects and store.was_searched(subject.id):
            number = namesakes[stem.lower()]
            path = folder / _FOLDER / f"{stem}{f'.{number}' if number > 1 else ''}.op"
            yield from _export(Standings(store, subject), agenda.costs, path)


def _stem(formula: Formula) -> str:
    return re.sub(r"[^\w+-]", "-", formula.full_name, flags=re.ASCII)[:_LONGEST_NAME]


def _export(standings: Standings, costs: Sequence[str], path: Path) -> list[Best]:
    best = {cost: standings.ranked(cost)[0] for cost in costs}
    finds = dict.fromkeys([*best.values(), *standings.front(costs[0])])
    name, own, label = standings.start.name, standings.own, standings.subject.label
    names = {find: f"{name}-front-{n}" if n else name for n, find in enumerate(finds)}
    formulas = [replace(standings.formula(find), name=names[find]) for find in finds]
    head = f"The front of {' '.join(printable(label).splitlines())}. Each run writes it anew."
    write_text(path, f"# {head}\n\n{format_op(formulas)}")
    return [
        Best(
            standings.start.full_name,
            label,
            cost,
            standings.price(find, cost),
            find.counts,
            standings.price(own, cost) if own else None,
            f"{path}:{names[find]}",
        )
        for cost, find in best.items()
    ]
