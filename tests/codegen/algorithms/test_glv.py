"""Splitting the scalar by an automorphism."""

from random import Random

import pytest

from opgen.codegen.algorithms.algorithm import Options
from opgen.codegen.algorithms.registry import algorithms, default_algorithm
from opgen.codegen.selection.automorphisms import short_basis
from opgen.library.curves import load_curve
from tests.codegen.algorithms.builds import QUICK, running, written
from tests.codegen.algorithms.test_papers_algorithms import (
    check_products,
    every_scalar,
    vector_cases,
)
from tests.tiny_curves import tiny_curve

full = pytest.mark.full
SUPERSINGULAR = {"a2": 0, "a4": -1, "a6": -1}


@pytest.mark.parametrize(
    ("arguments", "coefficients", "window", "language"),
    [
        ((4021, 1, 1), {"a4": 0}, 2, "c"),
        ((1013, 1, 20), {"a6": 0}, 1, "rust"),
        pytest.param((13, 1, 1), {"a4": 0}, None, "c", marks=full),
        pytest.param((3, 5, 1), SUPERSINGULAR, None, "rust", marks=full),
        *(pytest.param((4021, 1, 1), {"a4": 0}, w, "c", marks=full) for w in (1, 3, 4, 5, 8)),
    ],
)
def test_every_scalar_on_a_tiny_curve(require, tmp_path, arguments, coefficients, window, language):
    require("gcc", "rustc")
    curve = tiny_curve(*arguments, **coefficients)
    with running(
        written(curve, language, ["glv"], tmp_path, window=window), QUICK, tmp_path
    ) as code:
        check_products(code, curve, every_scalar(curve))


@pytest.mark.parametrize("name", ["secp256k1", pytest.param("ss97", marks=full)])
def test_vectors_and_scalars_that_split_into_nearly_nothing(reference, require, tmp_path, name):
    require("gcc")
    curve = load_curve(name)
    n, point = curve.order, curve.generator
    root = next(x for g in range(2, 99) if (x := pow(g, n // 3, n)) != 1)
    scalars = [(a + b * x) % n for x in (root, root**2) for a in (-32, 0, 1, 2) for b in (-30, 2)]
    scalars += [Random(i).randrange(n) for i in range(8)]
    cases = [(k, point, curve.group.multiply(k, point)) for k in scalars]
    with running(written(curve, "c", ["glv"], tmp_path), QUICK, tmp_path) as code:
        check_products(code, curve, [*vector_cases(reference, curve), *cases])


def test_the_basis_spans_the_lattice_and_starts_with_a_shortest_vector():
    n = 1009
    for eigenvalue in range(2, n, 37):
        u, v = short_basis(n, eigenvalue)
        assert abs(u[0] * v[1] - u[1] * v[0]) == n
        assert all((a + b * eigenvalue) % n == 0 for a, b in (u, v))
        lengths = (min(b * eigenvalue % n, -b * eigenvalue % n) ** 2 + b**2 for b in range(1, n))
        assert u[0] ** 2 + u[1] ** 2 == min(lengths)


def test_it_is_the_default_only_where_the_automorphism_exists():
    assert default_algorithm(Options(load_curve("secp256k1"))).name == "glv"
    assert default_algorithm(Options(load_curve("p256"))).name == "fixed-window"
    assert "automorphism" in algorithms()["glv"].unmet(load_curve("k163"))
