"""Every scalar and every point, on curves small enough for that."""

import pytest

from opgen.algebra.encoding import compress_point, encode_point, has_compression
from opgen.check.runner import run_suites
from opgen.check.trial import Reference
from opgen.codegen.request import Request
from opgen.low import Failure
from tests.generated import multiply, passes_suites, start, write
from tests.tiny_curves import all_points, tiny_curve

# The field, the cofactor, fixed coefficients, and the subgroup test that must be derived.
CURVES = {
    "binary, cofactor 2": ((2, 7, 2), {"a2": 1}, "is_a_multiple"),
    "binary, cofactor 2, even degree": ((2, 6, 2), {}, "is_a_multiple"),
    "binary, cofactor 4": ((2, 7, 4), {"a2": 0}, "is_a_multiple"),
    "binary, cofactor 4, any a": ((2, 7, 4), {}, "is_a_multiple"),
    "binary, cofactor 4, even degree": ((2, 8, 4), {}, "has_order_n"),
    "binary, cofactor 6": ((2, 7, 6), {}, "has_order_n"),
    "binary, supersingular": ((2, 7, 1), {"a1": 0, "a3": 1, "a2": 0, "a4": 1, "a6": 1}, None),
    "ternary, cofactor 3": ((3, 5, 3), {"a2": 1}, "is_a_multiple"),
    "ternary, cofactor 3, degree 3": ((3, 3, 3), {"a2": 1}, "is_a_multiple"),
    "ternary, cofactor 1": ((3, 5, 1), {"a2": -1}, None),
    "ternary, subfield": ((3, 5, 7), {"a2": 0, "a4": -1, "a6": 1}, "has_trace_zero"),
    "extension, subfield": ((7, 3, 10), {"a4": 1, "a6": 4}, "has_trace_zero"),
    "extension, cofactor 2": ((11, 2, 2), {}, None),
    "prime": ((251, 1, 1), {"a4": -3}, None),
    "prime, j = 0": ((199, 1, 1), {"a4": 0}, None),
    "prime, cofactor 4": ((239, 1, 4), {}, None),
    "prime, cofactor 3": ((101, 1, 3), {}, "has_order_n"),
    "prime, long equation": ((103, 1, 2), {"a1": 3, "a2": 5, "a3": 7}, "is_a_multiple"),
    "three points": ((5, 1, 1), {"a4": 4, "a6": 2}, None),
    "five points": ((7, 1, 1), {"a4": 1, "a6": 1}, None),
}


def multiplies_by_every_scalar(code, curve):
    point, product = curve.group.multiply(2, curve.generator), None
    for k in range(min(3 * curve.order, 256 if curve.order < 256 else 1024)):
        assert multiply(code, k, point) == product, k
        product = curve.group.add(product, point)


@pytest.mark.every(4)
@pytest.mark.parametrize("kind", CURVES)
def test_every_scalar_and_every_coset(kind, require, tmp_path):
    require("gcc")
    shape, fixed, test = CURVES[kind]
    curve = tiny_curve(*shape, **fixed)
    generated = write(Request(curve), tmp_path)
    assert test is None or f"_{test}(" in generated.source.read_text()
    points = all_points(curve)
    subgroup = {curve.group.multiply(curve.cofactor, point) for point in points}
    with start(generated) as code:
        run_suites(code, Reference(curve))
        multiplies_by_every_scalar(code, curve)
        for index, point in enumerate(points):
            is_member = point in subgroup
            wanted = curve.group.multiply(index % 9, point) if is_member else Failure.NotInSubgroup
            assert multiply(code, index % 9, point) == wanted
            if has_compression(curve):
                decoded = code.call("decompress", compress_point(curve, point))
                assert decoded == code.call("decode", encode_point(curve, point))


@pytest.mark.every(2)
@pytest.mark.parametrize("window", [1, 2, 4, 5, 7])
def test_every_scalar_in_every_width(window, require, tmp_path):
    require("gcc")
    curve = tiny_curve(251, a4=-3)
    request = Request(curve, window=window, only=("mul_bytes",))
    with start(write(request, tmp_path)) as code:
        multiplies_by_every_scalar(code, curve)


def test_the_window_serves_binary_curves_beside_the_ladder(require, tmp_path):
    require("gcc")
    request = Request(tiny_curve(2, 7, 2, a2=1), algorithms=("ladder", "fixed-window"))
    with start(write(request, tmp_path)) as code:
        assert list(code.manifest.algorithms.values()) == ["mul_bytes", "mul_bytes_fixed_window"]
        passes_suites(code)
