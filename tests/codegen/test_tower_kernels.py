"""The kernels of GF(p^2) and GF(p^3) that come from tower formulas."""

import json
import re

import pytest

from opgen import api
from opgen.codegen.request import read_any_request
from tests.generated import compiled, passes_suites


@pytest.mark.parametrize(
    ("p", "m", "modulus", "products"),
    [
        (5 * 2**248 - 1, 2, "x^2 + 1", 3),
        pytest.param(2**255 - 19, 2, "x^2 - 2", 3, marks=pytest.mark.full),
        pytest.param(2**256 - 189, 2, "x^2 + x + 3", 3, marks=pytest.mark.full),
        pytest.param(2**255 - 19, 3, "x^3 - 2", 6, marks=pytest.mark.full),
    ],
)
def test_fewer_products_are_proved_and_right(p, m, modulus, products, tmp_path, require):
    require("gcc")
    (tmp_path / "f.json").write_text(json.dumps({"field": {"p": p, "m": m, "modulus": modulus}}))
    order = api.Order(field=str(tmp_path / "f.json"), only=("fe_mul", "fe_square"))
    with compiled(read_any_request(order), tmp_path) as code:
        passes_suites(code)
    body = re.search(r"void f_fe_mul\(.*?\n}", (tmp_path / "f.c").read_text(), re.DOTALL)[0]
    assert body.count("fp_mul_unreduced(") == products
    assert "Tested, not proved: the code above" in (tmp_path / "f.h").read_text()
