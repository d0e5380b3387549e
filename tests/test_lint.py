"""`make lint` fails on a typo in any branch of a `.low` file, and on a circle of imports."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
RUFF = Path(sys.executable).with_name("ruff")
MONTGOMERY = "kernels/prime/montgomery.low"  # P-256 never takes the branches that are changed here

NAMES = [
    (MONTGOMERY, "return add_product(total", "return add_prodcut(total"),
    (MONTGOMERY, "quotient = a[0]", "qoutient = a[0]"),
    ("kernels/binary/portable.low", "a: Limb[n], b", "a: Limb[k], b"),
]
# Those that ruff cannot see, each in another file.
MEMBERS = [
    (MONTGOMERY, "layout.words(n", "layout.wrods(n"),
    ("codegen/algorithms/atomic/machine.low", "F.square(a)", "F.sqare(a)"),
    ("codegen/algorithms/ladder/ladder_in_lanes.low", "loop.unpacked", "loop.unpack"),
    ("codegen/lowering/encoding.low", "F.field.basis_traces", "F.field.basis_trace"),
    ("codegen/lowering/subgroup/chains.low", "G.coincide(", "G.coincides("),
    ("codegen/algorithms/recoding/tau_digits.low", "H.fits(z.u", "H.lookup(z.u"),
    ("codegen/algorithms/windows/glv.low", "{EIGENVALUE:#x}", "{EIGENVALEU:#x}"),
    ("kernels/extension/ring.low", "K.halve(x)", "K.half(x)"),
    ("kernels/ternary/encoding.low", "a.minus[i]", "a.mnius[i]"),
    ("kernels/binary/field.low", "Failure.NotCanonical", "Failure.NotCanonic"),
    ("kernels/prime/barrett.low", "Element, below_p", "Element, below_q as below_p"),
    ("kernels/ternary/trits.low", "funnel", "fnunel"),
]


def plant(folder, typos):
    """A copy of the `.low` files with the typos, and the place of each."""
    shutil.copytree(ROOT / "opgen", folder, ignore=shutil.ignore_patterns("*.py*", "*.so"))
    places = []
    for name, right, wrong in typos:
        text = (folder / name).read_text()
        assert right in text, name
        (folder / name).write_text(text.replace(right, wrong))
        lines = (folder / name).read_text().splitlines()
        numbers = [number for number, line in enumerate(lines, 1) if wrong in line]
        places.append((name, numbers[0]))
    return places


def lint(*command, cwd=ROOT):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr
    return done.stdout


def test_make_lint_runs_these_tools():
    recipe = (ROOT / "Makefile").read_text().partition("\nlint:")[2].partition("\n\n")[0]
    for command in ("ruff check .", "ruff format --check .", "lint_low.py opgen"):
        assert command in recipe


@pytest.mark.skipif(not RUFF.exists(), reason="ruff is not installed")
def test_ruff_finds_misspelt_names_and_bad_formatting(tmp_path):
    places = plant(tmp_path / "opgen", NAMES)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    report = lint(RUFF, "check", "--output-format=concise", "--select=F", ".", cwd=tmp_path)
    for name, line in places:
        assert f"{name}:{line}:" in report
    (tmp_path / "untidy.low").write_text("A=1\n")
    assert "untidy.low" in lint(RUFF, "format", "--check", ".", cwd=tmp_path)


def test_misspelt_members_imports_and_externals_are_found(tmp_path):
    places = plant(tmp_path / "copy", MEMBERS)
    report = lint(sys.executable, "tools/lint_low.py", tmp_path / "copy")
    for name, line in places:
        place = "" if "glv" in name else f"{line}:"  # a docstring is reported at its start
        assert f"copy/{name}:{place}" in report
    assert "did you mean `square`?" in report


def test_a_circle_of_imports_is_found_even_if_one_is_deferred(tmp_path):
    package = tmp_path / "circular"
    package.mkdir()
    (package / "__init__.py").write_text("")
    (package / "a.py").write_text("from circular import b\n")
    (package / "b.py").write_text("def f():\n    from circular.a import b\n")
    report = lint(sys.executable, ROOT / "tools/import_circles.py", "circular", cwd=tmp_path)
    assert "circular.a -> circular.b" in report
