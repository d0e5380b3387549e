"""A generated file is in the order in which a reviewer reads it."""

import re

import pytest

from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.library.curves import load_curve

DEFINITIONS = {
    "Entry points": "mul_bytes",
    "Formulas": "formula_negate",
    "Algorithms": "decode",
    "Field arithmetic": "fe_mul",
}


@pytest.mark.parametrize(("language", "file"), [("c", "k163.c"), ("rust", "k163.rs")])
def test_entry_points_and_formulas_come_first_and_tables_last(language, file):
    text = generate(Request(load_curve("k163"), lang=language, only=("mul_bytes",))).files[file]
    _, *parts = re.split(r"==== (.+) ====", text)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    assert list(sections) == ["Types", *DEFINITIONS, "Tables"]
    for heading, name in DEFINITIONS.items():
        definition = re.compile(rf"(void k163_|int k163_|fn ){name}\(.*\s\{{$", re.MULTILINE)
        assert [x for x, body in sections.items() if definition.search(body)] == [heading]
    assert language == "c" or "cfg" not in sections["Types"]


@pytest.mark.parametrize(
    ("curve", "only", "name"),
    [("b163", "mul_bytes", "formula_recover"), ("p256", "fe_inverse", "fe_inverse")],
)
def test_what_reads_the_same_on_all_paths_is_printed_once(curve, only, name):
    text = generate(Request(load_curve(curve), only=(only,))).files[f"{curve}.c"]
    assert len(re.findall(rf"void {curve}_{name}\([^;]*?\n\{{", text)) == 1
