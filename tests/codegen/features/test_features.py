"""What `--with` adds, in every family and both languages, against the reference arithmetic."""

import json
import re
from itertools import product
from pathlib import Path
from random import Random

import pytest

from opgen import api
from opgen.algebra.encoding import encode_element, encode_point, encode_scalar
from opgen.algebra.fields import finite_field
from opgen.algebra.group import Group
from opgen.check.runner import run_suites
from opgen.check.toolchains import fastest_path
from opgen.check.trial import Reference
from opgen.codegen.features.comb import combs
from opgen.codegen.features.registry import FEATURES
from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.errors import InputError
from opgen.library import library
from opgen.library.curves import load_curve
from opgen.library.curves.reader import read_curve
from opgen.low import Failure
from tests.generated import compiled, language_of, start, write
from tests.tiny_curves import all_points, tiny_curve

full = pytest.mark.full


def with_everything(curve, toolchain, **options):
    features = tuple(name for name, feature in FEATURES.items() if not feature.unmet(curve))
    return Request(curve, language_of(toolchain), features=features, **options)


@pytest.mark.parametrize(
    ("name", "toolchain"),
    [
        ("k163", "rust-debug"),
        ("ss47", "quick"),
        *(pytest.param(x, "gcc", marks=full) for x in ("p256", "secp256k1", "oef7", "t127-plus")),
        *(pytest.param(x, "rust", marks=full) for x in ("b163", "curve25519", "edwards448")),
        pytest.param("edwards25519", "sanitizers", marks=full),
        pytest.param("bls12-381", "clang", marks=full),
    ],
)
def test_every_function_passes_the_suites(name, toolchain, tmp_path, require):
    require("rustc" if "rust" in toolchain else "gcc")
    curve = load_curve(name)
    with compiled(with_everything(curve, toolchain, base_table=4096), tmp_path, toolchain) as code:
        trial = run_suites(code, Reference(curve))
        assert set(code.manifest.functions) == set(trial.samples)


def in_model(model, p, order, cofactor, **parameters):
    entries = {"model": model, "field": {"p": p}, "order": order, "cofactor": cofactor}
    field = finite_field(p)
    values = {name: field(value) for name, value in parameters.items()}
    group = Group(next(m for m in library().models() if m.name == model), field, values)
    points = (group.multiply(cofactor, group.random_point(Random(seed))) for seed in range(9))
    entries["generator"] = list(map(int, next(x for x in points if x != group.neutral)))
    return read_curve(json.dumps(entries | {"parameters": parameters}), Path("tiny.json"))


# With fewer points in the subgroup, no addition is proved to hold outside it.
TINY = {
    "edwards": lambda: in_model("twisted-edwards", 397, 47, 8, a=396, d=2),
    "montgomery": lambda: in_model("montgomery", 101, 23, 4, a=5, b=1),
    "ternary": lambda: tiny_curve(3, 4, 3),
    "binary": lambda: tiny_curve(2, 7, 4, a2=0),
    "odd-cofactor": lambda: tiny_curve(271, 1, 9),
    "automorphism": lambda: tiny_curve(103, 1, 4, a4=0),
    "extension": lambda: tiny_curve(11, 2, 6),
}


@pytest.mark.parametrize(
    "name", [x if x == "montgomery" else pytest.param(x, marks=full) for x in TINY]
)
def test_every_point_of_a_tiny_curve(name, tmp_path, require):
    require("gcc")
    curve = TINY[name]()
    group, n = curve.group, curve.order
    with compiled(with_everything(curve, "quick"), tmp_path) as code:
        trial = run_suites(code, Reference(curve))
        for point, b in product(all_points(curve), (1, 2, n - 1, n, n + 2, 255)):
            a, scalar = b * b % n, encode_scalar(curve, b)
            total = group.add(group.multiply(a, curve.generator), group.multiply(b, point))
            given = encode_scalar(curve, a), scalar, trial.affine(point)
            assert trial.point_of(code.call("mul_add_any_vartime", *given)) == total
            shared = group.multiply(curve.cofactor * b, point)
            wanted = Failure.NotInSubgroup if shared == group.neutral else encode_element(shared[0])
            assert code.call("ecdh_cofactor", scalar, encode_point(curve, point)) == wanted
        for a, b in product(range(n), repeat=2):
            given = (encode_scalar(curve, k) for k in (a, b))
            total = code.call("mul_add_vartime", *given, trial.affine(trial.reference.multiple(3)))
            assert trial.point_of(total) == trial.reference.multiple(a + 3 * b)


@pytest.mark.parametrize("limit", [2048, 20000])
def test_the_table_keeps_within_its_bound(limit):
    request = Request(load_curve("b163"), only=("mul_base",), base_table=limit)
    header = " ".join(generate(request).files["b163.h"].replace("*", "").split())
    assert limit / 2 < int(re.search(r"a table of (\d+) bytes", header)[1]) <= limit


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("k163", 1500),
        pytest.param("b163", 3000, marks=full),
        *(pytest.param(x, None, marks=full) for x in ("b163", "t127-minus")),
    ],
)
def test_a_comb_in_lanes_is_right_where_some_lanes_are_idle(name, limit, tmp_path, require):
    require("gcc")
    curve, rng = load_curve(name), Random(0)
    generated = write(Request(curve, only=("mul_base_bytes",), base_table=limit), tmp_path)
    assert "sums side by side" in generated.source.read_text()
    paths = generated.manifest.paths
    with start(generated, "quick", paths.index(fastest_path(paths))) as code:
        for k in (0, 1, 2, curve.order - 2, curve.order - 1, rng.randrange(curve.order)):
            wanted = encode_point(curve, curve.group.multiply(k, curve.generator))
            assert code.call("mul_base_bytes", encode_scalar(curve, k)) == wanted


def test_no_addition_of_a_comb_but_the_last_is_exceptional():
    """With points as integers, for every shape and every odd scalar of small orders."""
    for comb in (comb for order in (5, 131, 251, 257, 1021) for comb in combs(order)):
        n = comb.order
        for k in range(1, n + 1, 2):
            size, total = 1 << comb.width, None
            digits = [
                2 * (k >> 1 + comb.width * i & size - 1) - size + 1 for i in range(comb.windows)
            ]
            for r in reversed(range(comb.passes)):
                total = total and total * size
                for i in range(r, comb.windows, comb.passes):
                    entry = digits[i] * size ** (i - r)
                    assert total is None or all(
                        x % n for x in (total, total + entry, total - entry)
                    )
                    total = (total or 0) + entry
            top = k >> 1 + comb.width * comb.windows
            assert top < comb.top_entries
            assert total + (2 * top + 1) * size**comb.windows == k


def test_only_brings_its_feature_and_nothing_else():
    order = api.Order(curve="k163", only=("k163_ecdh", "scalar_mul"))
    declared = re.findall(r"^\w.* k163_(\w+)\(", api.generate(order)["k163.h"], re.MULTILINE)
    assert sorted(declared) == ["ecdh", "scalar_from_bytes", "scalar_mul", "scalar_to_bytes"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"features": ("scalar",)}, "did you mean `scalars`"),
        ({"features": ("edwards",)}, "it needs an Edwards curve"),
        ({"features": ("base",), "base_table": 10}, "raise `--base-table` to [0-9]"),
        ({"base_table": 1000}, "add `--with base`"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(InputError, match=words):
        api.generate(api.Order(curve="k163", **options))
