"""The manual's commands run, its formulas are proved, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from opgen.library import parse
from opgen.verify import verify

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Their commands take long, and they have no Python.
SLOW = [
    "algorithms",
    "atomic-blocks",
    "campaigns",
    "commands",
    "cpus",
    "fields",
    "generated-code",
    "pairing",
]


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)[^\n]*\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, text) for language, text in found if language in languages]


def having(*languages, slow=()):
    pages = [
        pytest.param(page, marks=[pytest.mark.full] if page.stem in slow else [], id=page.name)
        for page in PAGES
        if blocks(page, *languages)
    ]
    return pytest.mark.parametrize("page", pages)


@having("op")
def test_formulas_are_proved(page):
    for _, text in blocks(page, "op"):
        document = parse(text, page.name)
        assert document.blocks
        for formula in document.formulas():
            assert verify(formula).is_proved, formula.name


@having("sh", "python", slow=SLOW)
def test_commands_run(page, tmp_path, require):
    """A block whose first line is `# NAME.op` (or .toml, .c, .low) is saved as that file."""
    require("gcc", "make")
    launcher = tmp_path / "bin/opgen"
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m opgen "$@"\n')
    launcher.chmod(0o755)
    env = os.environ | {"PYTHONPATH": str(ROOT), "PATH": f"{launcher.parent}:{os.environ['PATH']}"}
    runners = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
    for language, text in blocks(page, "sh", "python", "op", "toml", "c"):
        if name := re.match(r"(?:#|//) ([\w-]+\.\w+)\n", text):
            (tmp_path / name[1]).write_text(text)
        elif language in runners:
            command = [*runners[language], text]
            done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
            assert done.returncode == 0, text + done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_python_is_fenced_so_that_it_does_not_run(page):
    fences = re.findall(r"^[ >]*(?:```|~~~)+ *py.*", page.read_text(), re.MULTILINE | re.IGNORECASE)
    assert [fence for fence in fences if fence != "```python"] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
