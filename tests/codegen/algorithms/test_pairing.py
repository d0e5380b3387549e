"""`--pairing`: the outside vectors, bilinearity, every sign and degree, and the refusals."""

import json
from contextlib import contextmanager
from dataclasses import replace
from random import Random

import pytest
from sympy import factorint

from opgen.algebra.curve import Curve
from opgen.algebra.encoding import encode_point
from opgen.algebra.fields import finite_field
from opgen.check.build import build
from opgen.check.driver import Driver
from opgen.check.outputs import find_outputs
from opgen.check.suites import pairing as suite
from opgen.check.toolchains import default_toolchain
from opgen.check.trial import Reference, Trial
from opgen.codegen.algorithms import pairing
from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.errors import CheckError, InputError
from opgen.ir.cost import cost_of
from opgen.library import format_op, library, parse
from opgen.library.curves import load_curve
from tests.low.harness import require_cpu
from tests.tiny_curves import tiny_curve

WITH_VECTORS = ("ss17", "ss47", "ss53", "ss79", "ss97", "ss193")
FUNCTIONS = ("eta_t_bytes", "tate_bytes", "eta_t", "eta_t_with_roots", "tate")
ONLY = (*FUNCTIONS, "final_exponentiation", "pairing_encode", "formula_pairing_multiply")


def sampled(cases, sample):
    return [c if c in sample else pytest.param(*c, marks=pytest.mark.full) for c in cases]


def supersingular_curve(m, b):
    """y^2 = x^3 - x + b, with the largest prime that divides the number of its points."""
    field = finite_field(3, m)
    count = 3**m + 1 + (b if m % 12 in (1, 11) else -b) * 3 ** ((m + 1) // 2)
    order = max(factorint(count))
    model = load_curve("ss17").model
    mu = field.integer(-b)
    curve = Curve(f"ss{m}", field, model, {"mu": mu}, order, count // order, (mu, mu))
    return replace(curve, generator=curve.random_point(Random(0)))


def with_another_equation():
    curve = load_curve("ss17")
    return replace(curve, parameters={"mu": curve.field(3)})


@contextmanager
def compiled(curve, language, path_name, folder, edit=lambda text: text):
    for name, text in generate(Request(curve, language, pairing=True, only=ONLY)).files.items():
        (folder / name).write_text(edit(text))
    (generated,) = find_outputs(folder)
    path = next(path for path in generated.manifest.paths if path.name == path_name)
    require_cpu(path)
    program = build(generated, path, default_toolchain(language), folder / "build")
    with Driver(generated.manifest, program) as code:
        yield code


def vectors_of(reference, curve):
    for vector in json.loads((reference / "vectors" / f"{curve.name}.json").read_text())["pairing"]:
        yield {k: xs and tuple(curve.field(int(x, 0)) for x in xs) for k, xs in vector.items()}


@pytest.mark.parametrize("name", ["ss17", "ss47"])
def test_the_reference_gives_the_outside_vectors(reference, name):
    curve = load_curve(name)
    for vector in vectors_of(reference, curve):
        for key in ("tate", "eta_t"):
            value = getattr(pairing.reference(curve), key)(vector["p"], vector["q"])
            assert tuple(value) == vector[key]


@pytest.mark.every(3)
@pytest.mark.parametrize(
    ("name", "language", "path"),
    sampled(
        [
            (n, lang, p)
            for n in WITH_VECTORS
            for lang in ("c", "rust")
            for p in ("avx2", "portable")
        ],
        [("ss97", "c", "avx2"), ("ss47", "rust", "portable")],
    ),
)
def test_outside_vectors_and_bilinearity(reference, tmp_path, name, language, path):
    curve, rng = load_curve(name), Random(1)
    group, length = curve.group, curve.field.byte_length
    with compiled(curve, language, path, tmp_path) as code:
        for vector in vectors_of(reference, curve):
            points = [encode_point(curve, vector[key]) for key in "pq"]
            for key in ("tate", "eta_t"):
                wanted = b"".join(int(x).to_bytes(length, "big") for x in vector[key])
                assert code.call(f"{key}_bytes", *points) == wanted
        p, q, r = (curve.random_point(rng) for _ in range(3))
        for function in ("eta_t", "eta_t_with_roots", "tate"):
            pairs = [(p, r), (q, r), (group.add(p, q), r), (r, group.add(p, q))]
            first, second, left, right = (code.call(function, (*a, 0), (*b, 0)) for a, b in pairs)
            assert left == right == code.call("formula_pairing_multiply", first, second)
            assert any(left[1:])


@pytest.mark.every(3)
@pytest.mark.parametrize(
    ("m", "b"),
    sampled(
        [(m, b) for m in (1, 5, 7, 11, 13, 25, 35) for b in (1, -1) if (m, b) != (1, -1)],
        [(5, -1), (7, 1)],
    ),
)
def test_both_signs_and_every_kind_of_degree(tmp_path, m, b):
    curve = supersingular_curve(m, b)
    with compiled(curve, "c", "portable", tmp_path) as code:
        trial = Trial(code, Reference(curve))
        suite.run(trial)
    assert set(FUNCTIONS) <= trial.samples.keys()


def test_check_finds_a_wrong_pairing(tmp_path):
    def with_a_round_less(text):
        return text.replace("< 9;", "< 8;")

    curve = load_curve("ss17")
    with (
        compiled(curve, "c", "portable", tmp_path, with_a_round_less) as code,
        pytest.raises(CheckError, match="`eta_t` is wrong"),
    ):
        suite.run(Trial(code, Reference(curve)))


@pytest.mark.full
def test_the_cheapest_sparse_product_is_used_whatever_its_name():
    def products(formula):
        return cost_of(formula)["M"] + cost_of(formula)["S"]

    def chosen(*inputs):
        request = Request(load_curve("ss17"), inputs=inputs, pairing=True, only=("eta_t",))
        return parse(generate(request).pins["pairing multiply_sparse"]).formulas()[-1]

    best = min((f for f in library().formulas("gf3-6/") if f.scalars), key=products)
    assert products(chosen()) == products(best) <= 14
    (own,) = parse(format_op([replace(chosen(), name="mine")])).formulas()
    assert chosen(own).name == "mine"


@pytest.mark.parametrize(
    ("curve", "need"),
    [
        (lambda: load_curve("b233"), "a field of characteristic 3"),
        (lambda: load_curve("t127-plus"), "a supersingular curve"),
        (lambda: tiny_curve(3, 3, 1, a2=0, a4=-1), "m prime to 6"),
        (with_another_equation, r"y\^2 = x\^3 - x \+ b with b = 1 or b = -1"),
    ],
)
def test_a_curve_that_does_not_qualify_is_told_why(curve, need):
    with pytest.raises(InputError, match=f"`--pairing` does not apply to .*{need}"):
        generate(Request(curve(), pairing=True))
