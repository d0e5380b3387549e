"""Campaigns against the EFD's records: `python -m benchmarks.hunt DIR [--score]`.

Each stage searches the groups that are still unbeaten. The EFD is read from $OPGEN_REFERENCE.
"""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from pathlib import Path

from benchmarks.search.rows import place, records
from opgen import api
from opgen.campaign.standings import Standings
from opgen.campaign.store import open_store
from opgen.cli.output import progress
from opgen.ir.cost import CostModel, cost_as_written, cost_of

FREE, FULL = "efd", "D=1,A=0"
_NEEDED = {FREE: 105, FULL: 30}
_LEAST_WIN = 1e-6
# The prices, whether to start from the claim alone, and the moves, seeds and rounds.
_STAGES = [
    (FREE, False, 6000, 1, 1),
    (FREE, True, 9000, 1, 1),
    (FREE, False, 6000, 1, 2),
    (FREE, False, 24_000, 1, 1),
]


@dataclass(frozen=True)
class Group:
    record: Path
    claim: Path | None  # the operation's folder, if the group assumes nothing of its inputs
    targets: dict[str, float]  # for each cost model, the price that beats the group


def groups() -> Iterator[Group]:
    """With D = M, a find must save a whole square on every entry, however that is counted."""
    for entry in records():
        folder = Path(place(entry["folder"]))
        record = folder / entry["best"]
        formulas = api.load_formulas([folder])
        (best,) = api.load_formulas([record])
        rivals = [x for x in formulas if set(x.conditions) == set(best.conditions)]
        model = CostModel.parse(FULL, best.characteristic)
        least = min(model.price(count(x)) for x in rivals for count in (cost_of, cost_as_written))
        targets = {
            FREE: float(entry["best_cost"]) - _LEAST_WIN,
            FULL: least - model["S"] + _LEAST_WIN,
        }
        yield Group(record, folder if entry["assumptions"] == "-" else None, targets)


def unbeaten(folder: Path, listed: list[Group], cost: str) -> list[Group]:
    prices: dict[Path | None, float] = {}
    with open_store(folder) as store:
        for subject in store.subjects().values():
            standings = Standings(store, subject)
            for find in standings.ranked(cost)[:1]:
                prices[Path(subject.label)] = standings.price(find, cost)
    return [
        x
        for x in listed
        if min(prices.get(x.record, inf), prices.get(x.claim, inf)) > x.targets[cost]
    ]


def hunt(folder: Path, listed: list[Group], workers: int | None) -> None:
    for cost, derives, moves, seeds, rounds in _STAGES:
        left = unbeaten(folder, listed, cost)
        inputs = list(filter(None, (x.claim if derives else x.record for x in left)))
        settings = {"moves": moves, "seeds": seeds, "rounds": rounds, "workers": workers}
        with progress("reading") as update:
            run = api.campaign(
                folder,
                inputs,
                progress=update,
                cost=[cost],
                derive=derives,
                allow_exceptions=True,
                **settings,
            )
        print(f"{len(left)} unbeaten; {run.done} of {run.total} jobs of {moves} moves", flush=True)


def main() -> int:
    parser = ArgumentParser("python -m benchmarks.hunt", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--score", action="store_true", help="only count what DIR holds")
    parser.add_argument("--workers", type=int)
    arguments, listed = parser.parse_args(), list(groups())
    if not arguments.score:
        hunt(arguments.folder, listed, arguments.workers)
    beaten = {cost: len(listed) - len(unbeaten(arguments.folder, listed, cost)) for cost in _NEEDED}
    for cost, count in beaten.items():
        print(f"{cost}: {count} of {len(listed)} groups beaten ({_NEEDED[cost]} needed)")
    return int(any(beaten[cost] < needed for cost, needed in _NEEDED.items()))


if __name__ == "__main__":
    sys.exit(main())
