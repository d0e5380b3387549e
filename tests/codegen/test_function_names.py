from dataclasses import replace

from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.library import library
from tests.tiny_curves import tiny_curve


def test_a_formula_keeps_its_authors_name():
    triple = library().formula("shortw/jacobian/triple")
    inputs = tuple(replace(triple, name=name) for name in ("tpl-2007-bl", "τ+2"))
    names = [used.function for used in generate(Request(tiny_curve(101), inputs=inputs)).formulas]
    assert names[:2] == ["jacobian_tpl_2007_bl", "jacobian_tau_2"]
