"""Halving from tables, and the regular halvings of a public point."""

import pytest

from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.algebra.fields import finite_field
from opgen.check.runner import Status, check_time
from opgen.check.toolchains import Toolchain, fastest_path
from opgen.kernels.binary.shape import Shape
from opgen.kernels.proofs.prover import Prover
from opgen.kernels.runtime import runtime_for
from opgen.library.curves import load_curve
from opgen.low import PORTABLE
from tests.codegen.algorithms.builds import QUICK, running, written
from tests.codegen.algorithms.test_papers_algorithms import check_products, every_scalar, tiny

full = pytest.mark.full


@pytest.mark.parametrize(
    ("name", "language", "split"),
    [
        ("binary-2", "c", 4),
        pytest.param("binary-2", "rust", 1, marks=full),
        pytest.param("binary-4", "c", None, marks=full),
    ],
)
def test_every_scalar_of_the_regular_halvings(name, language, split, require, tmp_path):
    require("gcc", "rustc")
    curve = tiny(name)
    generated = written(
        curve, language, ["parallel-regular"], tmp_path, ("mul_bytes",), split=split
    )
    declarations = generated.source.with_suffix(".h" if language == "c" else ".rs").read_text()
    assert "P must be public" in " ".join(
        declarations.replace("\n *", "").replace("///", "").split()
    )
    with running(generated, QUICK, tmp_path) as code:
        check_products(code, curve, every_scalar(curve))


@full
def test_the_regular_halvings_keep_the_scalar_secret(require, tmp_path):
    require("valgrind", "gcc")
    curve = load_curve("b163")
    generated = written(curve, "c", ["parallel-regular"], tmp_path, ("mul_bytes",))
    arguments = [encode_scalar(curve, curve.order // 7), encode_point(curve, curve.generator)]
    path = fastest_path([x for x in generated.manifest.paths if x.name == "pclmul"] + [PORTABLE])
    result = check_time(generated, path, Toolchain("gcc", ("-O2",)), {"mul_bytes": arguments})
    assert result.status is Status.PASSED, result.detail


@pytest.mark.parametrize("entry", [5, None], ids=["not linear", "another map"])
def test_a_wrong_table_of_half_traces_is_refuted(entry, monkeypatch):
    right = Shape.half_traces_of_nibbles

    def wrong(shape):
        tables = right(shape)
        if entry is None:
            return [tables[1], tables[0], *tables[2:]]
        tables[0][entry] = tables[0][entry + 1]
        return tables

    monkeypatch.setattr(Shape, "half_traces_of_nibbles", wrong)
    F = runtime_for(finite_field(2, 17)).kernels(PORTABLE)
    (contract,) = (x for x in F.contracts if x.role == "half_trace_vartime")
    assert Prover(F).finding(contract, F.function(contract)).verdict == "refuted"
