"""Times generated code beside its peers. Example: python -m benchmarks.speed b233 prime"""

import json
import re
import shutil
import sys
from argparse import ArgumentParser, Namespace
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import asdict, replace
from pathlib import Path

from benchmarks.speed import machine, report
from benchmarks.speed.build import HERE, BuildFailed
from benchmarks.speed.chart import chart
from benchmarks.speed.generated import RUST
from benchmarks.speed.measure import Result, Setting, measure
from benchmarks.speed.rows import ROWS
from opgen.errors import OpgenError
from opgen.files import write_text

_PAGE = HERE.parent.parent / "docs" / "benchmarks.md"
_MEASURED = re.compile(r"(?<=<!-- measured -->\n).*(?=\n<!-- end -->)", re.DOTALL)


def _arguments() -> Namespace:
    names = list(dict.fromkeys([*(row.group for row in ROWS), *(row.name for row in ROWS)]))
    parser = ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"all, or some of: {', '.join(names)}")
    parser.add_argument(
        "--compiler",
        action="append",
        help="may repeat; the first also builds the slower paths (gcc, clang and rustc)",
    )
    parser.add_argument("--tuned-only", action="store_true", help="leave out the slower paths")
    parser.add_argument("--no-avx512", action="store_true", help="build both sides without it")
    parser.add_argument("--seconds", type=float, default=1, help="of timing for each row (1)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    parser.add_argument("--docs", action="store_true", help="refresh the page's table and chart")
    arguments = parser.parse_args()
    for unknown in sorted(set(arguments.rows) - set(names)):
        parser.error(f"there is no row `{unknown}`; choose from {', '.join(names)}")
    if arguments.docs and arguments.rows:
        parser.error("--docs needs the whole table")
    arguments.compiler = arguments.compiler or list(filter(shutil.which, ("gcc", "clang", RUST)))
    if not arguments.compiler:
        parser.error("no compiler is installed")
    arguments.instructions = machine.Instructions(avx512=not arguments.no_avx512)
    return arguments


def _save(results: list[Result], arguments: Namespace) -> None:
    setting = machine.description(arguments.compiler, arguments.instructions)
    if arguments.json:
        entries = {"machine": setting, "rows": list(map(asdict, results))}
        write_text(arguments.json, json.dumps(entries, indent=1) + "\n")
    if arguments.docs:
        measured = report.markdown(results, setting)
        write_text(_PAGE, _MEASURED.sub(lambda _: measured, _PAGE.read_text(encoding="utf-8")))
        write_text(_PAGE.with_suffix(".svg"), chart(results))


def _build(name: str, setting: Setting) -> None:
    """Fills the cache, on every core. A failure shows again when the row is timed."""
    measure(next(row for row in ROWS if row.name == name), replace(setting, seconds=0))


def main() -> int:
    """1 if a row could not be built or gave a wrong result. A missed target is only reported."""
    arguments = _arguments()
    rows = [row for row in ROWS if not arguments.rows or {row.name, row.group} & {*arguments.rows}]
    setting = Setting(
        arguments.compiler, arguments.seconds, arguments.tuned_only, arguments.instructions
    )
    if len(rows) > 1:
        with ProcessPoolExecutor() as pool:
            wait([pool.submit(_build, row.name, setting) for row in rows])
    results = []
    for row in rows:
        try:
            results.append(measure(row, setting))
            print(report.text(results[-1]), flush=True)
        except (BuildFailed, OpgenError) as cause:
            print(f"{row.title} failed: {cause}", file=sys.stderr)
    if arguments.docs and len(results) < len(rows):
        print(f"{_PAGE} is left as it was", file=sys.stderr)
        arguments.docs = False
    _save(results, arguments)
    return int(len(results) < len(rows))


if __name__ == "__main__":
    sys.exit(main())
