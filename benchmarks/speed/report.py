"""The results as text for a terminal, and as the Markdown of docs/benchmarks.md."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import log
from statistics import linear_regression
from typing import Any

from benchmarks.speed.measure import Build, PeerTime, Result
from benchmarks.speed.rows import RUST_ALLOWANCE

_HEADINGS = (
    "Work",
    "Tuned C, cycles",
    "Speed against peer (its cycles)",
    "Target",
    "Other C compiler",
    "Rust / C",
    "Other paths",
    "Stack, tables, code (KB)",
)


def figure(x: float) -> str:
    """Three significant digits, or the whole number."""
    return f"{x:,.0f}" if x >= 99.95 else f"{x:#.3g}"


def duration(cycles: float) -> str:
    unit, scale = ("", 1) if cycles < 1e3 else ("k", 1e3) if cycles < 1e6 else ("M", 1e6)
    return f"{figure(cycles / scale)}{unit}"


def ratio(speed: float) -> str:
    return f"{figure(speed)}×" if speed >= 0.5 else f"1/{figure(1 / speed)}"


def _speed(peer: PeerTime, build: Build) -> str:
    return f"{ratio(peer.cycles / build.cycles)} {peer.name} ({duration(peer.cycles)})"


def _verdict(peer: PeerTime, build: Build) -> str:
    if peer.target is None:
        return "none"
    goal = f"{peer.target:g}×" if peer.target >= 1 else f"1/{1 / peer.target:g}"
    return f"{goal}, {'met' if peer.cycles / build.cycles >= peer.target else '**missed**'}"


def _rust_ratio(result: Result) -> str:
    if not result.rust or not result.c:
        return ""
    slower = result.rust.cycles / result.c.cycles
    return f"{slower:.2f}" if slower <= RUST_ALLOWANCE else f"{slower:.3f}, **missed**"


def _memory(build: Build) -> str:
    sizes = (build.stack_bytes, build.table_bytes, build.code_bytes)
    return ", ".join(f"{size / 1000:.1f}" for size in sizes)


def text(result: Result) -> str:
    lines = [f"{result.title} {result.algorithm}".strip()]
    for build in result.builds:
        speeds = "  ".join(_speed(peer, build) for peer in result.peers)
        name = f"{build.path} {build.compiler}"
        lines.append(f"  {name:20}{duration(build.cycles):>9}  {speeds}  [{_memory(build)} KB]")
    if best := result.c:
        verdicts = [f"{peer.name} {_verdict(peer, best)}" for peer in result.peers if peer.target]
        verdicts += [f"Rust / C {_rust_ratio(result)}"] if result.rust else []
        lines += ["  targets: " + "; ".join(verdicts).replace("*", "")] if verdicts else []
    return "\n".join([*lines, *(f"  {note}" for note in result.notes)])


def _cells(result: Result) -> list[str]:
    best = result.c or result.builds[0]
    rivals = [build for build in result.tuned if build not in (best, result.rust)]
    others = [build for build in result.builds if build not in result.tuned]
    return [
        result.title + (f", `{result.algorithm}`" if result.algorithm else ""),
        f"{duration(best.cycles)}<br>{best.path}, {best.compiler}",
        "<br>".join(_speed(peer, best) for peer in result.peers),
        "<br>".join(_verdict(peer, best) for peer in result.peers),
        "<br>".join(f"{duration(build.cycles)} {build.compiler}" for build in rivals),
        _rust_ratio(result),
        "<br>".join(f"{duration(build.cycles)} {build.path}" for build in others),
        _memory(best),
    ]


def _growth(results: Sequence[Result]) -> Iterator[str]:
    """For each group of several sizes, the exponent of the power law that fits it best."""
    for group, members in groupby(results, key=lambda result: result.group):
        points = [(result.field_bits, result.c.cycles) for result in members if result.c]
        sizes = sorted({bits for bits, _ in points})
        if len(sizes) > 2 and sizes[-1] > 2 * sizes[0]:
            fit = linear_regression([log(x) for x, _ in points], [log(y) for _, y in points])
            yield f"n^{fit.slope:.1f} for {group} ({sizes[0]} to {sizes[-1]} bits)"


def markdown(results: Sequence[Result], machine: Mapping[str, Any]) -> str:
    rows = [_HEADINGS, ["---"] * len(_HEADINGS), *map(_cells, results)]
    facts = [
        f"Hardware: {machine['cpu']}, {machine['cores']} cores, load average {machine['load']}.",
        f"Compilers: {'; '.join(machine['compilers'])}.",
        f"Flags: `{machine['c_flags']}` or `{machine['rust_flags']}`.",
        f"Debian's peers: {', '.join(machine['packages']) or 'versions unknown'}.",
    ]
    if growth := list(_growth(results)):
        facts.append(f"Time grows with the field's size n as {', '.join(growth)}.")
    notes = dict.fromkeys(note for result in results for note in result.notes)
    facts += notes or ["The CPU has every instruction that the tuned paths use."]
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
    return table + "\n\n" + "\n".join(f"- {fact}" for fact in facts)
