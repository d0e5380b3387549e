"""No choice hangs on `sum` of floats, which Python 3.12 began to round differently."""

import builtins

import pytest

from opgen import api
from opgen.codegen.algorithms.registry import algorithms
from opgen.library.curves import load_curve
from tests.tiny_curves import tiny_curve, write_curve


@pytest.fixture(autouse=True)
def no_sum_of_floats(monkeypatch):
    def checked(terms, start=0, real=sum):
        terms = list(terms)
        assert not any(isinstance(x, float) for x in terms), "use math.fsum, or integers"
        return real(terms, start)

    monkeypatch.setattr(builtins, "sum", checked)


@pytest.mark.full
def test_a_search_and_its_report():
    assert "<svg" in api.report(["edwards/projective/add-textbook"], "S=0.8,A=0.01", 100).html


def test_lanes_and_the_default_algorithms(tmp_path):
    assert api.generate(api.Order("k163", only=("mul_bytes",)))
    assert api.generate(api.Order(str(write_curve(tiny_curve(101), tmp_path))))


@pytest.mark.full
@pytest.mark.parametrize("curve", ["k163", "secp256k1", "ss17", "oef7", "t127-minus"])
def test_every_algorithm(curve):
    names = tuple(name for name, x in algorithms().items() if not x.unmet(load_curve(curve)))
    assert api.generate(api.Order(curve, algorithms=names))
