import itertools
import json
import os
import re
import subprocess
from dataclasses import replace
from html import unescape

import pytest

from opgen.api import report
from opgen.library import format_op, library
from opgen.report.dataflow import draw

HOSTILE = '</p><script>document.title="run"</script><img src=x onerror="document.title=1">'

# Runs in the page, and leaves what it saw where --dump-dom shows it.
PROBE = """<script>
const prices = () => [...document.querySelectorAll("td.price")].map((cell) => +cell.textContent);
const heading = document.querySelector("#costs th:last-child button");
const seen = { given: prices() };
heading.click(); seen.up = prices();
heading.click(); seen.down = prices();
const colour = (selector) => getComputedStyle(document.querySelector(selector)).background;
seen.colours = [".slot.kind-M:not(.dummy)", ".slot.kind-S:not(.dummy)", ".slot.dummy"].map(colour);
seen.graphs = [...document.querySelectorAll("svg.flow")].map((svg) => svg.getBBox().height);
seen.marks = document.querySelectorAll("svg.plot .found").length;
seen.overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;
seen.requests = performance.getEntriesByType("resource").length;
seen.title = document.title;
seen.text = document.querySelector("main").textContent;
document.body.innerHTML = "<output></output>";
document.querySelector("output").textContent = JSON.stringify(seen);
</script>"""
CHROMIUM = [
    *("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *["--no-sandbox"] * (os.geteuid() == 0),
]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    hostile = replace(library().formula("shortw/jacobian/triple"), source=HOSTILE, stated_cost="")
    (folder / "wrong.op").write_text(format_op([hostile]) + "    Y3 = -Y3\n")
    (folder / "broken.op").write_text("use <b>bold</b>\n")
    return report([folder, "shortw/jacobian/double", "a-minus-3"], moves=1000)


def test_the_page_says_what_was_found(page):
    assert sorted(page.verdicts) == ["error", "proved", "proved", "refuted"]
    for text in ("counterexample over GF(", "P1 = O: correct", "<sup>2</sup>", "14.7M"):
        assert text in page.html
    assert not re.search(r"https?:|<link|<img|<b>bold", page.html)


def test_in_a_browser(page, require, tmp_path):
    require("chromium")
    (tmp_path / "page.html").write_text(page.html + PROBE, encoding="utf-8")
    profile = f"--user-data-dir={tmp_path / 'profile'}"
    command = [*CHROMIUM, profile, "--dump-dom", (tmp_path / "page.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=300).stdout
    seen = json.loads(unescape(re.search("<output>(.*)</output>", dom, re.DOTALL)[1]))
    assert seen["up"] == sorted(seen["given"]) == seen["down"][::-1] != seen["given"]
    assert len(set(seen["colours"])) == 3
    assert len(seen["graphs"]) == 2 and min(seen["graphs"]) > 100
    assert seen["marks"] > 1
    assert (seen["overflow"], seen["requests"], seen["title"]) == (0, 0, "opgen report")
    assert HOSTILE in seen["text"]


def test_every_library_formula_is_drawn_without_overlap():
    for formula in library().formulas():
        if graph := draw(formula):
            places = sorted((node.y, node.x) for node in graph.nodes)
            assert all(a[0] < b[0] or b[1] - a[1] > 30 for a, b in itertools.pairwise(places))
            outputs = {node.name for node in graph.nodes if node.is_output}
            assert outputs == set(formula.program.outputs)


def test_the_command_keeps_an_old_page_if_nothing_can_be_read(opgen, tmp_path):
    arguments = ("-o", "page.html", "--moves", "0")
    assert opgen("report", "gf3-6/cube", *arguments, cwd=tmp_path).returncode == 0
    assert opgen("report", "missing.op", *arguments, cwd=tmp_path).returncode == 2
    assert "gf3-6/cube" in (tmp_path / "page.html").read_text(encoding="utf-8")
