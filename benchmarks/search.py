"""Runs the search against published records. Example: python -m benchmarks.search record past

The search sees a starting formula and a price at which to stop, and nothing else. A row counts
once its formula is proved. The EFD is read from the reference folder, $OPGEN_REFERENCE.
"""

import csv
import json
import math
import os
import resource
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from opgen.errors import InputError, OpgenError
from opgen.files import write_text
from opgen.ir.cost import Cost, CostModel, cost_as_written, cost_of
from opgen.ir.formula import Formula
from opgen.library.inputs import load_formula, load_formulas
from opgen.search.fusion import compose
from opgen.search.optimize import optimize
from opgen.search.options import Options
from opgen.search.walk import Budget
from opgen.search.walk.compiler import library_path

# For each group: the seconds that a row may take, the weights, and the rows that must succeed.
GROUPS = {
    "record": (10, "D=0.05,A=0.01,N=0.01", 7),
    "past": (60, "efd", 5),
    "reach": (60, "efd", 70),
    "beat": (60, "efd", 52),
    "beat-half-d": (3, "D=0.5,A=0.05", 0),
    "beat-full-d": (3, "D=1,A=0.05", 0),
}

_JACOBIAN, _EDWARDS = "g1p/shortw/jacobian", "g1p/edwards/projective"
# Each start, with the EFD's record.
_RECORDS = {
    f"{_JACOBIAN}/doubling/dbl-1998-cmo": f"{_JACOBIAN}/doubling/dbl-2007-bl",
    f"{_JACOBIAN}-3/doubling/dbl-1998-cmo": f"{_JACOBIAN}-3/doubling/dbl-2001-b",
    f"{_JACOBIAN}/addition/add-1998-cmo": f"{_JACOBIAN}/addition/add-2007-bl",
    f"{_JACOBIAN}/addition/madd-2004-hmv": f"{_JACOBIAN}/addition/madd-2007-bl",
    f"{_JACOBIAN}/tripling/tpl-2005-dim": f"{_JACOBIAN}/tripling/tpl-2007-bl",
    "edwards/projective/double-textbook": f"{_EDWARDS}/doubling/dbl-2007-bl",
    "edwards/projective/add-textbook": f"{_EDWARDS}/addition/add-2007-bl",
}
_SPARE_ADDITIONS = 2
# Each start, with its target. Names joined by a comma are done in turn. Cubes cost 0.05 each.
_PAST_THE_PAPERS = {
    "g1p/twistedhessian/projective/doubling/dbl-2009-bkl": 7.4,  # 5M + 3S
    "shortw/jacobian/double,shortw/jacobian/triple": 19.4,  # 9M + 13S
    "binary/jacobian/triple,binary/jacobian/double": 19.2,  # 17M + 11S
    "supersingular/projective/one-plus-mu-tau-textbook": 8.5,  # 8 products
    "gf3-6/mul-sparse-textbook": 13.5,  # 13 products
}
_LEAST_WIN = 0.001


@dataclass(frozen=True)
class Row:
    group: str
    start: str
    target: Callable[[CostModel], float]
    accepts: Callable[[Cost], bool] = lambda _: True


@dataclass(frozen=True)
class Outcome:
    group: str
    start: str
    is_met: bool
    target: float
    price: float
    cost: str
    seconds: float
    cpu_seconds: float
    megabytes: int  # the process's peak so far
    remark: str


def _efd() -> Path:
    folder = Path(os.environ.get("OPGEN_REFERENCE", ""), "efd")
    if not (folder / "search-targets.tsv").is_file():
        raise InputError("the EFD was not found", "set OPGEN_REFERENCE to the reference folder")
    return folder


def _place(name: str) -> str | Path:
    return _efd() / name.replace("/", "/data/", 1) if name.startswith("g1") else name


def _load(start: str) -> Formula:
    formulas = [load_formula(_place(name)) for name in start.split(",")]
    return compose(formulas) if len(formulas) > 1 else formulas[0]


def _additions(cost: Cost) -> int:
    return cost["A"] + cost["K"] + cost["N"]


def _record_row(start: str, record: Cost) -> Row:
    def accepts(cost: Cost) -> bool:
        is_as_lean = _additions(cost) <= _additions(record) + _SPARE_ADDITIONS
        is_as_cheap = 5 * cost["M"] + 4 * cost["S"] <= 5 * record["M"] + 4 * record["S"]
        return is_as_cheap and is_as_lean and cost["D"] <= record["D"]

    return Row("record", start, lambda m: m.price(record) + _SPARE_ADDITIONS * m["A"], accepts)


def _under_the_efd(start: str, model: CostModel) -> float:
    """Just under the cheapest entry that assumes the same of its inputs, at these weights."""
    conditions = set(_load(start).conditions)
    entries = load_formulas([Path(_place(start)).parent])
    prices = [model.price(cost_of(x)) for x in entries if set(x.conditions) == conditions]
    return min(prices) - _LEAST_WIN


def _fixed(price: float, _: CostModel) -> float:
    return price


def rows() -> Iterator[Row]:
    for start, record in _RECORDS.items():
        yield _record_row(start, cost_as_written(_load(record)))
    for start, price in _PAST_THE_PAPERS.items():
        yield Row("past", start, partial(_fixed, price))
    with (_efd() / "search-targets.tsv").open() as file:
        listed = list(csv.DictReader(file, delimiter="\t"))
    for entry in listed:
        is_reach = entry["kind"] == "reach"
        price = float(entry["target_cost"]) if is_reach else float(entry["start_cost"]) - _LEAST_WIN
        yield Row(entry["kind"], entry["start"], partial(_fixed, price))
    for group in "beat-half-d", "beat-full-d":
        for start in (entry["start"] for entry in listed if entry["kind"] == "beat"):
            yield Row(group, start, partial(_under_the_efd, start))


@dataclass
class _CpuLimit:
    """Listens to a search's progress, and interrupts it once, so that it returns its best."""

    deadline: float

    def __call__(self, _: str) -> None:
        if time.process_time() > self.deadline:
            self.deadline = math.inf
            raise KeyboardInterrupt


def run(row: Row, seed: int, most_seconds: float, by_cpu: bool) -> Outcome:
    limit, weights, _ = GROUPS[row.group]
    formula = _load(row.start)
    model = CostModel.parse(weights, formula.characteristic)
    target = round(row.target(model), 9)
    allowed = min(limit, most_seconds)
    options = Options(
        Budget(seconds=math.inf if by_cpu else allowed), seed, target, allow_exceptions=True
    )
    began, cpu_began = time.monotonic(), time.process_time()
    watch = _CpuLimit(cpu_began + (allowed if by_cpu else math.inf))
    result = optimize(formula, model, options, watch)
    if result.was_interrupted and (watch.deadline < math.inf or not by_cpu):
        raise KeyboardInterrupt
    seconds, cpu_seconds = time.monotonic() - began, time.process_time() - cpu_began
    cost = cost_of(result.formula)
    return Outcome(
        row.group,
        row.start,
        result.price <= target
        and row.accepts(cost)
        and (cpu_seconds if by_cpu else seconds) <= limit,
        target,
        result.price,
        str(cost),
        round(seconds, 1),
        round(cpu_seconds, 1),
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        >> (20 if sys.platform == "darwin" else 10),
        "no longer unified" if result.before.is_unified and not result.after.is_unified else "",
    )


def _line(x: Outcome) -> str:
    return (
        f"{'met ' if x.is_met else 'MISS'} {x.group:11} {x.start:52} {x.price:6.2f} for "
        f"{x.target:6.2f} {x.seconds:5.1f} s ({x.cpu_seconds:5.1f} CPU)  {x.cost}  {x.remark}"
    ).rstrip()


def _summary(outcomes: list[Outcome]) -> Iterator[str]:
    for group, (_, _, needed) in GROUPS.items():
        if ran := [x for x in outcomes if x.group == group]:
            times = sorted(x.cpu_seconds for x in ran if x.is_met) or [0]
            yield (
                f"{group}: {sum(x.is_met for x in ran)} of {len(ran)} met ({needed} needed); "
                f"median {times[len(times) // 2]} CPU s, slowest {times[-1]}"
            )
    yield f"peak memory: {max((x.megabytes for x in outcomes), default=0)} MB"


def _arguments() -> Namespace:
    parser = ArgumentParser("python -m benchmarks.search", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"all, or some of: {', '.join(GROUPS)}")
    parser.add_argument("--match", default="", metavar="TEXT", help="only starts that contain it")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=60, help="the most that any row may take")
    parser.add_argument("--cpu", action="store_true", help="on a busy machine: limit CPU time")
    parser.add_argument(
        "--json", type=Path, metavar="FILE", help="keep results here, and skip the rows it has met"
    )
    arguments = parser.parse_args()
    for unknown in sorted(set(arguments.groups) - set(GROUPS)):
        parser.error(f"there is no group `{unknown}`; choose from {', '.join(GROUPS)}")
    return arguments


def main() -> int:
    """A missed target is only reported."""
    arguments = _arguments()
    saved: Path | None = arguments.json
    earlier = json.loads(saved.read_text()) if saved and saved.exists() else []
    outcomes = {(x["group"], x["start"]): Outcome(**x) for x in earlier}
    library_path()  # in a bare checkout, compile before the clocks start
    for row in rows():
        known = outcomes.get((row.group, row.start))
        is_chosen = row.group in (arguments.groups or GROUPS) and arguments.match in row.start
        if not is_chosen or (known and known.is_met):
            continue
        outcomes[row.group, row.start] = outcome = run(
            row, arguments.seed, arguments.seconds, arguments.cpu
        )
        print(_line(outcome), flush=True)
        if saved:
            write_text(saved, json.dumps(list(map(asdict, outcomes.values())), indent=1) + "\n")
    print(*_summary(list(outcomes.values())), sep="\n")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
    except OpgenError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
