"""Regular windows in base tau: the recoding against exact arithmetic, and the blocks in lanes."""

from functools import partial
from random import Random

import pytest

from opgen.api import vendor
from opgen.codegen import evidence
from opgen.codegen import generate as driver
from opgen.codegen.algorithms.algorithm import Options
from opgen.codegen.algorithms.recoding.frobenius import FrobeniusRing
from opgen.codegen.algorithms.recoding.integers import integers
from opgen.codegen.algorithms.recoding.tau_regular import WIDTHS, regular_digits
from opgen.codegen.algorithms.registry import default_algorithm
from opgen.codegen.request import Request
from opgen.library.curves import load_curve
from opgen.low.evaluator import Evaluator
from tests.codegen.lowering.toy_paths import portable_only, with_lanes
from tests.generated import compiled, multiply
from tests.tiny_curves import tiny_curve

full = pytest.mark.full
RINGS = [(2, 67, 1), (3, 13, 3), pytest.param(2, 233, -1, marks=full)]
RINGS += [pytest.param(3, 97, -3, marks=full)]


@pytest.mark.parametrize(("p", "m", "trace"), RINGS)
def test_the_digits_sum_to_the_scalar_modulo_delta(p, m, trace):
    ring, rng = FrobeniusRing(p, m, trace), Random(m)
    n = ring.norm(ring.delta)
    Z = integers(n.bit_length())
    for width in WIDTHS[p]:
        digits = regular_digits(ring, width)
        by_code = {digits.code(digit): digit.value for digit in digits.digits}
        assert len(by_code) == len(digits.digits)
        # Blocks ask for more digits than are needed.
        count = len(digits.remainders) + width % 2 * 3
        recode = digits.recoder(Z, count).recode.specialise().function
        for k in (0, 1, n - 1, n // 2, *(rng.randrange(n) for _ in range(3))):
            limbs = tuple(k >> 32 * i & 0xFFFFFFFF for i in range(Z.LIMBS))
            total = (0, 0)
            for position, code in reversed(list(enumerate(Evaluator().call(recode, (limbs,))))):
                (u, v), (du, dv) = ring.multiply(total, digits.base), by_code[code]
                total = (u + du, v + dv)
                assert ring.norm(total) <= digits.left_before(position) ** 2
            rest = ring.multiply((total[0] - k, total[1]), ring.conjugate(ring.delta))
            assert (rest[0] % n, rest[1] % n) == (0, 0), (width, k)


@pytest.mark.parametrize(
    ("m", "cofactor", "a2", "count"),
    [(11, 2, 1, 4), pytest.param(17, 2, 1, 2, marks=full), pytest.param(13, 4, 0, 4, marks=full)],
)
def test_blocks_in_lanes_are_right_for_every_scalar(
    m, cofactor, a2, count, require, tmp_path, monkeypatch
):
    require("gcc")
    curve = tiny_curve(2, m, cofactor, a2=a2, a6=1)
    runtime = portable_only(curve.field, lambda F: with_lanes(F, count, tmp_path))
    monkeypatch.setattr(driver, "runtime_of", lambda *_: runtime)
    monkeypatch.setattr(evidence, "Prover", partial(evidence.Prover, search=0))
    monkeypatch.setattr("opgen.codegen.algorithms.frobenius.tau_fixed._price", fewest_digits)
    request = Request(curve, algorithms=("tau-fixed-window",), window=3, only=("mul_bytes",))
    with compiled(request, tmp_path) as code:
        expected = None
        for k in range(curve.order):
            assert multiply(code, k, curve.generator) == expected
            expected = curve.group.add(expected, curve.generator)
        assert multiply(code, 3, None) is None
    assert "in_blocks" in (tmp_path / "tiny.c").read_text()


def fewest_digits(context, plan, G, addition):
    """On a tiny curve the true price never favours blocks."""
    return plan.length


def test_it_is_the_default_unless_a_setting_speaks_of_another():
    def default(name, **settings):
        return default_algorithm(Options(load_curve(name), **settings)).name

    assert default("k163") == default("ss47") == "tau-fixed-window"
    assert (default("b163"), default("ss47", window=6)) == ("ladder", "glv")


def test_the_ladder_formulas_stay_public_and_a_lock_keeps_them(tmp_path):
    output = 'curve = "k163"\nlang = "c"\nonly = ["formula_xz_from_affine"]\n'
    (tmp_path / "opgen.toml").write_text(f"format = 1\n[[output]]\n{output}")
    vendor(tmp_path)
    assert "k163_formula_xz_from_affine(" in (tmp_path / "k163.h").read_text()
    assert vendor(tmp_path, check=True).files == {}
