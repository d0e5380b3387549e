import shlex
from itertools import takewhile

import pytest

from opgen.files import LIBRARY_ROOT
from opgen.ir.claim import signature
from opgen.ir.cost import CostModel, cost_of
from opgen.library import library
from opgen.library.inputs import load_formula, load_formulas
from opgen.search.fusion import compose

FINDS = pytest.mark.parametrize(
    "find", load_formulas([LIBRARY_ROOT / "found"]), ids=lambda find: find.full_name
)


def price(formula, find):
    """At the prices of the last command in the note of `find`."""
    words = shlex.split(find.note)[::-1]
    weights = words[words.index("--cost") - 1] if "--cost" in words else ""
    return CostModel.parse(weights, find.characteristic, constants=None).price(cost_of(formula))


@FINDS
def test_a_find_is_cheaper_than_the_start_that_its_command_names(find):
    names = takewhile(lambda word: word[0] != "-", shlex.split(find.note)[2:])
    parts = [library().formula(name) for name in names]
    start = compose(parts) if parts[1:] else parts[0]
    assert find.source.startswith(f"Found by opgen from {start.full_name}")
    assert signature(find) == signature(start) and price(find, find) < price(start, find)


@pytest.mark.full
@FINDS
def test_its_command_finds_it_again(find, opgen, tmp_path):
    for command in find.note.split("; then "):
        run = opgen(*shlex.split(command)[1:], cwd=tmp_path)
        assert run.returncode == 0
    (tmp_path / "again.op").write_text(run.stdout)
    assert price(load_formula(tmp_path / "again.op"), find) <= price(find, find)
