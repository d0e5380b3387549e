"""`generate` tries its own output, and gives nothing if that is wrong."""

import pytest

from opgen import api
from opgen.codegen.algorithms.windows import glv
from opgen.codegen.lowering.points import PointFormulas
from opgen.codegen.lowering.subgroup import chains
from opgen.codegen.self_check import WrongOutput
from tests.tiny_curves import tiny_curve, write_curve

FAULTS = {
    "mul": ((199, 1, 1), {"a4": 0}, glv, "short_basis", lambda n, _: ((9, 2), (-2, 23))),
    "point_add": ((251, 1, 1), {}, PointFormulas, "handles", lambda *_: True),
    "decode": ((101, 1, 3), {}, chains, "_non_adjacent_form", lambda n: [1, 0, 0, 1]),
}


@pytest.mark.parametrize("function", FAULTS)
def test_a_planted_fault_stops_the_command_before_it_writes(function, tmp_path, monkeypatch):
    shape, fixed, *fault = FAULTS[function]
    order = api.Order(curve=str(write_curve(tiny_curve(*shape, **fixed), tmp_path)), limb_bits=32)
    monkeypatch.setattr(*fault)
    with pytest.raises(WrongOutput, match=f"`{function}` is wrong"):
        api.generate(order)
