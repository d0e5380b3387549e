"""A program written against the first release keeps working. Never regenerate `release.txt`."""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.generated import STRICT, run
from tests.promises import surface
from tests.test_docs import blocks

HERE = Path(__file__).parent
SAMPLE = ("p256:c", "k163:rust", "ss17:c:pairing", "oef7:rust")


def read_facts():
    """By kind, and the declarations by output."""
    facts, declarations, outputs = defaultdict(set), defaultdict(set), []
    for line in (HERE / "release.txt").read_text().splitlines():
        kind, _, fact = line.partition(": ")
        if kind == "outputs":
            outputs = fact.split()
        elif kind == "code":
            for output in outputs:
                declarations[output].add(fact)
        else:
            facts[kind].add(fact)
    return facts, declarations


FACTS, DECLARATIONS = read_facts()


@pytest.mark.parametrize("kind", FACTS)
def test_no_name_is_lost(kind, require):
    require("gcc")
    assert sorted(FACTS[kind] - set(surface.LISTS[kind]())) == []


@pytest.mark.parametrize(
    "output", [pytest.param(x, marks=() if x in SAMPLE else pytest.mark.full) for x in DECLARATIONS]
)
def test_no_declaration_is_lost(output):
    assert sorted(DECLARATIONS[output] - set(surface.declarations(output))) == []


@pytest.mark.parametrize(
    ("output", "host", "compiler"),
    [
        ("p256:c", "host.c", ["gcc", "-std=c11", *STRICT, "ec.c"]),
        ("k163:rust", "host.rs", ["rustc", "--edition=2021", "-Dwarnings"]),
    ],
)
def test_a_host_program_compiles_and_runs(output, host, compiler, require, tmp_path):
    require(compiler[0])
    for name, text in (surface.generated(output) | {host: (HERE / host).read_text()}).items():
        (tmp_path / name).write_text(text)
    run(*compiler, host, "-o", "host", cwd=tmp_path)
    run(tmp_path / "host")


@pytest.mark.parametrize(
    "page", ["search.md", pytest.param("python-api.md", marks=pytest.mark.full)]
)
def test_the_manuals_python_runs(page, stored, tmp_path):
    ((_, text),) = blocks(stored / "docs" / page, "python")
    script = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{text}"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
