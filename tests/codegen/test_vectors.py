"""Generated code against values that PARI/GP computed, and against NIST's."""

import re
from functools import lru_cache

import pytest

from opgen.check.trial import Reference, Trial
from opgen.codegen.request import Request
from opgen.library.curves import curve_names, load_curve
from tests.curve_names import WITHOUT_VECTORS
from tests.generated import (
    language_of,
    multiply,
    passes_suites,
    start,
    vector_point,
    vectors,
    write,
)

CURVES = [name for name in curve_names() if name not in WITHOUT_VECTORS]
BINARY = [name for name in CURVES if re.fullmatch(r"[bk]\d+", name)]
SAMPLE = [
    ("b233", "gcc", (1, 2)),
    ("k283", "clang", (1,)),
    ("k163", "sanitizers", (-1,)),
    ("b163", "rust", (1,)),
    ("p256", "gcc", (1,)),
    ("secp256k1", "rust", (1,)),
    ("p521", "clang", (-1,)),
    ("t127-plus", "clang", (1,)),
    ("ss47", "rust-debug", (-1,)),
    ("oef7", "gcc", (-1,)),
]
MATRIX = [
    (name, toolchain)
    for name in CURVES
    for toolchain in ("gcc", *["clang", "sanitizers"] * (name in BINARY), "rust")
]
reference_for = lru_cache(1)(Reference)


def passes_field_vectors(code, entries):
    field = code.manifest.curve.field
    binary = {"add": "fe_add", "sub": "fe_sub", "mul": "fe_mul"}
    unary = {"sqr": "fe_square", "inv": "fe_inverse", "frobenius": "fe_frobenius"}
    unary |= {"trace": "fe_trace", "root": "fe_cbrt" if field.p == 3 else "fe_sqrt"}
    for entry in entries:
        a, b = field(int(entry["a"], 16)), field(int(entry["b"], 16))
        for key in entry.keys() - {"a", "b"}:
            wanted = field(int(entry[key] or "0", 16))
            if key in binary:
                assert code.call(binary[key], a, b) == wanted, key
            elif field.m == 1 and key in ("frobenius", "trace", "root"):
                assert wanted == a, "these are the identity on a prime field"
            elif key == "root" and field.p > 3:
                assert code.call("fe_frobenius", wanted) == a
            else:
                assert code.call(unary[key], a) == wanted, key


def passes_point_vectors(code, data):
    curve = code.manifest.curve
    trial = Trial(code, Reference(curve))
    for entry in data["add"]:
        p, q, total = (vector_point(curve, entry[key]) for key in ("p", "q", "sum"))
        p, lifted = (code.call("point_from_affine", trial.affine(point)) for point in (p, q))
        sums = [code.call(name, p, lifted) for name in ("point_add", "point_add_vartime")]
        for result in (*sums, code.call("point_add_affine", p, trial.affine(q))):
            assert trial.point_of(code.call("point_to_affine", result)) == total
    for entry in data["mul"]:
        point, product = vector_point(curve, entry["p"]), vector_point(curve, entry["kp"])
        assert multiply(code, int(entry["k"], 16), point) == product


def passes_nist_vectors(code, reference):
    curve = code.manifest.curve
    sections = re.split(r"Curve: (\w+)", (reference / "vectors" / "nist_ecc.txt").read_text())
    text = dict(zip(sections[1::2], sections[2::2], strict=True)).get(curve.name.upper(), "")
    entries = re.findall(r"k = (\d+)\s+x = (\w+)\s+y = (\w+)", text)
    assert len(entries) > 40 or not re.fullmatch(r"[bkp]\d+", curve.name)
    for k, *product in entries:
        assert multiply(code, int(k), curve.generator) == vector_point(curve, product)


def passes_everything(name, toolchain, paths, reference, folder):
    curve, data = load_curve(name), vectors(reference, name)
    generated, known = write(Request(curve, language_of(toolchain)), folder), reference_for(curve)
    for path in paths or range(len(generated.manifest.paths)):
        with start(generated, toolchain, path) as code:
            passes_field_vectors(code, data["field_ops"])
            passes_point_vectors(code, data)
            passes_nist_vectors(code, reference)
            passes_suites(code, known)
    assert generated.source.stat().st_size < 450_000


def test_every_curve_of_the_vectors_has_a_name(reference):
    assert sorted(CURVES) == sorted(path.stem for path in reference.glob("vectors/*.json"))


@pytest.mark.parametrize(("name", "toolchain", "paths"), SAMPLE)
def test_sample(name, toolchain, paths, reference, require, tmp_path):
    require(
        "gcc",
        {"c": "clang" if toolchain == "clang" else "gcc", "rust": "rustc"}[language_of(toolchain)],
    )
    passes_everything(name, toolchain, paths, reference, tmp_path)


@pytest.mark.full
@pytest.mark.parametrize(("name", "toolchain"), MATRIX)
def test_every_curve_on_every_path(name, toolchain, reference, require, tmp_path):
    require("gcc", "clang", "rustc")
    passes_everything(name, toolchain, None, reference, tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("toolchain", ["gcc", "rust"])
@pytest.mark.parametrize("name", WITHOUT_VECTORS)
def test_curves_without_vectors_on_every_path(name, toolchain, reference, require, tmp_path):
    require("gcc", "rustc")
    curve = load_curve(name)
    generated = write(Request(curve, language_of(toolchain)), tmp_path)
    for path in range(len(generated.manifest.paths)):
        with start(generated, toolchain, path) as code:
            passes_nist_vectors(code, reference)
            passes_suites(code, reference_for(curve))
