import pytest

from opgen.codegen.request import Request
from tests.check.edits import CURVE
from tests.generated import write


@pytest.fixture
def tiny(require, tmp_path, monkeypatch):
    require("gcc")
    monkeypatch.setenv("CC", "gcc -O0")
    return write(Request(CURVE, limb_bits=32), tmp_path)
