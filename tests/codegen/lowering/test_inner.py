"""A path may compute in its own representation of an element, behind the same public types."""

from dataclasses import replace

import pytest

from opgen.codegen import generate as driver
from opgen.codegen.request import Request
from opgen.kernels.runtime import runtime_for
from opgen.library.curves import load_curve
from tests.codegen.lowering.toy_paths import with_narrow_limbs_inside
from tests.generated import passes_suites, start, write


@pytest.mark.full
def test_one_path_multiplies_in_other_limbs_under_the_same_header(require, tmp_path, monkeypatch):
    require("gcc")
    request = Request(load_curve("k163"), algorithms=("ladder", "parallel-halve"))
    usual = runtime_for(request.curve.field)
    usual = replace(usual, paths=usual.paths[-2:])

    def kernels(path):
        F = usual.kernels(path)
        return with_narrow_limbs_inside(F) if path == usual.paths[-1] else F

    monkeypatch.setattr(driver, "runtime_of", lambda *_: usual)
    header = driver.generate(request).files["k163.h"]
    monkeypatch.setattr(driver, "runtime_of", lambda *_: replace(usual, kernels=kernels))
    generated = write(request, tmp_path)
    assert (tmp_path / "k163.h").read_text() == header
    assert "k163_fe_to_narrow(" in generated.source.read_text()
    with start(generated) as code:
        passes_suites(code)
