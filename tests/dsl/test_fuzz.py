"""Damaged files must end in a verdict or a located error, and nothing else."""

import re
import shutil
from random import Random

import pytest

from opgen.errors import InputError
from opgen.ir.cost import cost_as_written, cost_of
from opgen.library import format_file, library
from opgen.library.formats import FORMATS, convert
from opgen.library.inputs import read_inputs
from opgen.verify import verify

NOISE = [*'()[]{},;:=+-*/^"#\n\t\0²₁α0 ', "0", "1/0", "99999", "P1", "P9", "sqrt(", " in ", "!="]
NOISE += [*"$&%_\\", "//", "/*", "*/", "+=", "\\frac", "\\left(", "\\\\", "_{1}", "\\alpha"]


def damage(text, rng):
    pieces = re.findall(r"\w+|\s+|.", text, re.DOTALL)
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        index = rng.randrange(len(pieces))
        other = rng.choice(rng.choice([NOISE, pieces, pieces]))
        pieces[index] = rng.choice(["", other, other, pieces[index] + other])
    lines = "".join(pieces).split("\n")
    if rng.random() < 0.2:
        line = lines.pop(rng.randrange(len(lines)))
        lines.insert(rng.randrange(len(lines) + 1), rng.choice([line, "", f"{line}\n{line}"]))
    return "\n".join(lines)


def survives(path):
    """Whether it was read. Any other exception fails the test."""
    try:
        formulas = [found.formula() for found in read_inputs([path])]
    except InputError as error:
        assert error.location.line and error.remedy, str(error)
        return False
    for formula in formulas:
        cost_of(formula), cost_as_written(formula)
        for action in [
            lambda f: verify(f, 200_000),
            *(lambda f, n=n: convert([f], n) for n in FORMATS),
        ]:
            try:
                action(formula)
            except InputError as error:
                assert error.remedy
    return True


@pytest.mark.parametrize("rounds", [300, pytest.param(5000, marks=pytest.mark.full)])
def test_op_files(tmp_path, rounds):
    texts = [format_file([f]) for f in library().formulas() if len(f.program.steps) < 40]
    read = 0
    for seed in range(rounds):
        rng = Random(seed)
        (tmp_path / "my.op").write_text(damage(rng.choice(texts), rng))
        read += survives(tmp_path / "my.op")
    assert 0 < read < rounds


@pytest.mark.parametrize("rounds", [200, pytest.param(3000, marks=pytest.mark.full)])
def test_efd_files(tmp_path, reference, rounds):
    paths = sorted((reference / "efd").glob("*/data/*/*/*/*"))
    read = 0
    for seed in range(rounds):
        rng = Random(seed)
        path = rng.choice(paths)
        files = [path, path.parents[1] / "variables", path.parents[2] / "coordinates"]
        copies = [tmp_path / file.relative_to(reference) for file in files]
        copies[0].parent.mkdir(parents=True, exist_ok=True)
        for file, copy in zip(files, copies, strict=True):
            shutil.copyfile(file, copy)
        victim = rng.choice(copies)
        victim.write_text(damage(victim.read_text(), rng))
        read += survives(copies[0])
    assert 0 < read < rounds
