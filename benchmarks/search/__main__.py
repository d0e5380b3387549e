"""Runs the search against published records. Example: python -m benchmarks.search record past

The search sees a claim or a starting formula, and a price at which to stop. A row counts once its
formula is proved. The EFD is read from the reference folder, $OPGEN_REFERENCE.
"""

import json
import math
import re
import resource
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.search.rows import GROUPS, Row, load, rows
from opgen import api
from opgen.errors import OpgenError
from opgen.files import write_text
from opgen.ir.cost import CostModel, cost_of
from opgen.search.derive import derive
from opgen.search.optimize import optimize
from opgen.search.options import Options
from opgen.search.walk import Budget
from opgen.search.walk.compiler import library_path

_SHORT_WALK = 200  # moves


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


@dataclass
class _CpuLimit:
    """Listens to a search's progress, and interrupts it once, so that it returns its best."""

    deadline: float

    def __call__(self, _: str) -> None:
        if time.process_time() > self.deadline:
            self.deadline = math.inf
            raise KeyboardInterrupt


class _Found(NamedTuple):
    is_met: bool
    target: float
    price: float
    cost: str
    remark: str = ""


def run(row: Row, seed: int, most_seconds: float, by_cpu: bool) -> Outcome:
    limit = GROUPS[row.group][0]
    began, cpu_began = time.monotonic(), time.process_time()
    match row.group:
        case "coordinates":
            found = _packed(row)
        case "finds-kept":
            found = _walked(row, seed)
        case _:
            found = _searched(row, seed, min(limit, most_seconds), by_cpu)
    seconds, cpu_seconds = time.monotonic() - began, time.process_time() - cpu_began
    return Outcome(
        row.group,
        row.start,
        found.is_met and (cpu_seconds if by_cpu else seconds) <= limit,
        found.target,
        found.price,
        found.cost,
        round(seconds, 1),
        round(cpu_seconds, 1),
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        >> (20 if sys.platform == "darwin" else 10),
        found.remark,
    )


def _searched(row: Row, seed: int, allowed: float, by_cpu: bool) -> _Found:
    formula = row.claim() if row.claim else load(row.start)
    model = CostModel.parse(GROUPS[row.group][1], formula.characteristic)
    target = round(row.target(model), 9)
    options = Options(
        Budget(seconds=math.inf if by_cpu else allowed), seed, target, allow_exceptions=True
    )
    watch = _CpuLimit(time.process_time() + (allowed if by_cpu else math.inf))
    result = (derive if row.claim else optimize)(formula, model, options, watch)
    if result.was_interrupted and (watch.deadline < math.inf or not by_cpu):
        raise KeyboardInterrupt
    cost = cost_of(result.formula)
    was_unified = result.before.is_unified and not result.is_derived
    remark = "no longer unified" if was_unified and not result.after.is_unified else ""
    is_met = result.price <= target and row.accepts(cost)
    return _Found(is_met, target, result.price, str(cost), remark)


def _walked(row: Row, seed: int) -> _Found:
    """A short walk, or else one of the default length, must lift the constants of some find."""
    formula = load(row.start)
    model = CostModel.parse(GROUPS[row.group][1], formula.characteristic)
    for budget in Budget(_SHORT_WALK), Budget():
        options = Options(budget, seed, without=frozenset({"polish"}), is_brief=True)
        result = optimize(formula, model, options)
        if result.was_interrupted:
            raise KeyboardInterrupt
        if not (losses := "; ".join(x for x in result.warnings if x.startswith("the walk"))):
            break
    before = model.price(cost_of(formula))
    return _Found(not losses, before, result.price, str(cost_of(result.formula)), losses)


def _packed(row: Row) -> _Found:
    plan = api.atomic(Path(__file__).with_name(row.start)).plan
    target, price = row.target(plan.costs), float(plan.cost_per_bit)
    spaces = ", ".join(space.name for _, space in plan.representation.points)
    return _Found(price <= target, target, price, " ".join(plan.patterns), spaces)


def _line(x: Outcome) -> str:
    return (
        f"{'met ' if x.is_met else 'MISS'} {x.group:14} {x.start:52} {x.price:6.2f} for "
        f"{x.target:6.2f} {x.seconds:5.1f} s ({x.cpu_seconds:5.1f} CPU)  {x.cost}  {x.remark}"
    ).rstrip()


def _summary(outcomes: list[Outcome]) -> Iterator[str]:
    for group, (_, _, needed) in GROUPS.items():
        if ran := [x for x in outcomes if x.group == group]:
            times = sorted(x.cpu_seconds for x in ran if x.is_met) or [0]
            yield (
                f"{group}: {sum(x.is_met for x in ran)} of {len(ran)} met "
                f"({'all' if needed is None else needed} needed); "
                f"median {times[len(times) // 2]} CPU s, slowest {times[-1]}"
            )
    if binary := [x for x in outcomes if x.group == "derive" and x.start.startswith("g12o")]:
        yield f"derive, binary: {sum(x.is_met for x in binary)} of {len(binary)} met (22 needed)"
    yield f"peak memory: {max((x.megabytes for x in outcomes), default=0)} MB"


def _arguments() -> Namespace:
    parser = ArgumentParser("python -m benchmarks.search", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"all, or some of: {', '.join(GROUPS)}")
    parser.add_argument("--match", default="", metavar="REGEX", help="only rows that match it")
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
        is_chosen = row.group in (arguments.groups or GROUPS) and re.search(
            arguments.match, row.start
        )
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
