"""Help pages and shell completion."""

import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from opgen.cli.main import COMMANDS, app


@pytest.mark.parametrize("command", COMMANDS)
def test_each_page_has_an_example_and_no_python_types(command):
    page = CliRunner().invoke(app, [command, "--help"], prog_name="opgen").output
    assert f"Example: opgen {command}" in page
    assert not re.search(r"<\w.*>|[{}]|\[\[", page)


def test_help_loads_none_of_the_slow_libraries():
    script = "import sys, opgen.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "typer" in loaded and not {"sympy", "z3", "lark", "jinja2"} & set(loaded)


def test_the_proof_of_a_formula_loads_no_kernels():
    command = [sys.executable, "-X", "importtime", "-m", "opgen", "verify", "shortw/jacobian/add"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "opgen.verify.prover" in loaded and "opgen.kernels" not in loaded


@pytest.mark.every(2)
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ve", "verify"),
        ("optimize --mo", "--moves"),
        ("generate --curve secp", "secp256k1"),
        ("generate --lang r", "rust"),
        ("bench --curve k23", "k233"),
        ("vendor --curve p", "private.toml"),
        ("vendor --algorithm tau-s", "tau-smart"),
        ("cost --cost e", "efd"),
        ("fuse --without pol", "polish"),
        ("convert --format l", "latex"),
        ("atomic a-", "a-minus-3"),
        ("show edwards/projective/add-t", "edwards/projective/add-textbook"),
    ],
)
def test_completion(opgen, tmp_path, typed, offered):
    (tmp_path / "private.toml").touch()
    words = {"COMP_WORDS": f"opgen {typed}", "COMP_CWORD": str(len(typed.split()))}
    result = opgen(cwd=tmp_path, env={"_OPGEN_COMPLETE": "complete_bash", **words})
    assert offered in result.stdout.split()
