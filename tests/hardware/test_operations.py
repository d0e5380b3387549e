"""Simulated accelerators, against outside vectors and on every scalar of tiny curves."""

import json
from functools import partial

import pytest

from opgen.codegen.hardware.cases import Case, point_operands, reference_cases
from opgen.codegen.hardware.record import Accelerator
from opgen.library.curves import load_curve
from tests.codegen.test_models import BINARY_EDWARDS, model_of, small_curve
from tests.hardware.designs import assert_lint_is_clean, design, every_scalar, multiple, run
from tests.tiny_curves import tiny_curve

full = pytest.mark.full

BINARY = partial(tiny_curve, 2, 7, 4, a2=0)
TERNARY = partial(tiny_curve, 3, 5, 3)
SUPERSINGULAR = partial(tiny_curve, 3, 5, 7, a2=0, a4=-1, a6=1)

RIGHT_TO_LEFT = """
plan backwards:
    cost S=0.2,A=0.05
    operation doubling: R = 2*R
        runs 1
        formulas binary/lambda/double
    operation addition: Q = Q + R
        runs 1/3
        after doubling
        formulas binary/lambda/add
"""
WITH_TRIPLING = """
plan thirds:
    subtraction merged
    cost S=1,C=0.05,A=0.02
    operation doubling: Q = 2*Q
        runs 0.4
        formulas ternary/scaled/double
    operation addition: Q = Q + P
        runs 0.23
        after doubling, tripling
        formulas ternary/scaled/mixed-add
    operation tripling: Q = 3*Q
        runs 0.38
        formulas ternary/scaled/triple
"""


@pytest.fixture(autouse=True)
def tools(require):
    require("iverilog", "verilator")


def vectors(reference, name):
    """The curve, its vectors, and a reader of their lists of elements."""
    curve = load_curve(name)
    data = json.loads((reference / "vectors" / f"{name}.json").read_text())
    return curve, data, lambda xs: xs and tuple(curve.field(int(x, 16)) for x in xs)


def entry(generated):
    return Accelerator.read(generated.manifest.hardware).operations[0]


@pytest.mark.parametrize(
    ("name", "operation", "multipliers", "digit", "most_loop_cycles"),
    [
        ("ss97", "eta_t", 7, 3, 5000),
        pytest.param("ss97", "eta_t", 9, 3, 4500, marks=full),
        pytest.param("ss97", "tate", 4, 7, 4000, marks=full),
        pytest.param("ss17", "eta_t_with_roots", 1, 17, 1000, marks=full),
        pytest.param("ss47", "tate", 13, 4, 2000, marks=full),
        pytest.param("ss79", "eta_t", 2, 5, 6000, marks=full),
    ],
)
def test_pairing_vectors(
    name, operation, multipliers, digit, most_loop_cycles, reference, tmp_path, request
):
    curve, data, read = vectors(reference, name)
    options = {"multipliers": multipliers, "digit": digit}
    generated = design(curve, tmp_path, pairing=True, only=(operation,), **options)
    cases = [
        Case(
            "a vector",
            [x for point in "pq" for x in point_operands(curve, read(row[point]))],
            read(row[operation.removesuffix("_with_roots")]),
        )
        for row in data["pairing"][: None if request.config.getoption("--full") else 1]
    ]
    assert set(run(generated, operation, cases)) == {entry(generated).cycles}
    assert entry(generated).loop_cycles <= most_loop_cycles
    assert_lint_is_clean(generated)


@full
@pytest.mark.parametrize(
    ("name", "algorithms", "simulator"),
    [
        ("b233", (), "verilator"),
        ("ss97", (), "verilator"),
        ("b163", ("atomic",), "verilator"),
        ("t127-minus", (), "verilator"),
    ],
)
def test_multiplication_vectors(name, algorithms, simulator, reference, tmp_path):
    curve, data, read = vectors(reference, name)
    generated = design(curve, tmp_path, algorithms=algorithms, multipliers=3)
    rows = [(int(row["k"], 16), read(row["p"]), read(row["kp"])) for row in data["mul"]]
    limit = 1 << curve.order.bit_length()
    cases = [multiple(curve, k if k < limit else k % curve.order, p, kp) for k, p, kp in rows]
    cycles = run(generated, entry(generated).name, cases, simulator)
    assert algorithms or len(set(cycles)) == 1
    assert_lint_is_clean(generated)


def test_a_vector_of_b233(reference, tmp_path):
    curve, data, read = vectors(reference, "b233")
    row = max(data["mul"], key=lambda row: int(row["k"], 16) % curve.order % (curve.order - 9))
    case = multiple(curve, int(row["k"], 16) % curve.order, read(row["p"]), read(row["kp"]))
    assert run(design(curve, tmp_path, multipliers=3, digit=32), "mul", [case])


@pytest.mark.parametrize(
    ("make", "multipliers", "digit"),
    [
        (BINARY, 2, 3),
        (SUPERSINGULAR, 3, 5),
        pytest.param(TERNARY, 1, 1, marks=full),
        pytest.param(partial(tiny_curve, 2, 8, 2), 6, 8, marks=full),
    ],
)
def test_every_scalar_takes_the_same_cycles(make, multipliers, digit, tmp_path):
    curve = make()
    generated = design(curve, tmp_path, multipliers=multipliers, digit=digit)
    assert set(run(generated, "mul", every_scalar(curve))) == {entry(generated).cycles}
    assert_lint_is_clean(generated)


@pytest.mark.parametrize(
    ("make", "plan"),
    [
        pytest.param(partial(tiny_curve, 3, 5, 3, a2=1), WITH_TRIPLING, marks=full),
        (BINARY, "binary"),
        pytest.param(BINARY, RIGHT_TO_LEFT, marks=full),
        pytest.param(TERNARY, "ternary", marks=full),
    ],
    ids=["tripling", "binary", "right-to-left", "ternary"],
)
def test_every_scalar_in_atomic_blocks(make, plan, tmp_path):
    curve = make()
    if "\n" in plan:
        (tmp_path / "plan.op").write_text(plan)
        plan = str(tmp_path / "plan.op")
    generated = design(curve, tmp_path, algorithms=("atomic",), plan=plan)
    assert len(set(run(generated, "mul_vartime", every_scalar(curve)))) > 1
    assert entry(generated).block_cycles and not entry(generated).cycles
    assert_lint_is_clean(generated)


@full
@pytest.mark.parametrize(
    "make",
    [
        lambda: small_curve(model_of(BINARY_EDWARDS)),
        partial(tiny_curve, 2, 7, 5, a1=0, a3=1, a4=1, a2=0, a6=0),
    ],
    ids=["own model", "supersingular"],
)
def test_binary_curves_without_a_ladder(make, tmp_path):
    generated = design(make(), tmp_path, multipliers=4, prefix="other")
    assert run(generated, "mul", reference_cases(generated.manifest, is_thorough=True)["mul"])


@full
def test_operations_share_one_machine(tmp_path):
    generated = design(BINARY(), tmp_path, algorithms=("atomic", "ladder"), multipliers=2)
    for name, cases in reference_cases(generated.manifest, is_thorough=True).items():
        assert len(run(generated, name, cases)) == 9
    assert_lint_is_clean(generated)
