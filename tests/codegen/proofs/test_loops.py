"""The proofs of the constant-time scalar multiplications."""

import json
from random import Random

import pytest

from benchmarks.proofs import loops
from benchmarks.proofs.mutants import Mutation, code_of, mutation_of
from opgen.codegen.algorithms.windows.odd_digits import Layout
from opgen.codegen.proofs.curve import function_of
from opgen.codegen.proofs.domain import Multiples
from opgen.codegen.proofs.prover import (
    fault_of_multiplication,
    judge_multiplication,
    judge_reduction,
)
from opgen.codegen.request import Request
from opgen.library.curves import load_curve
from opgen.low import tree
from opgen.low.domain import Failed, Stuck
from tests.tiny_curves import tiny_curve, write_curve

full = pytest.mark.full


def verdict_on(curve, algorithm, path=0, **options):
    curve = load_curve(curve) if isinstance(curve, str) else curve
    context, function = loops.built(Request(curve, algorithms=(algorithm,), **options), path)
    return judge_multiplication(context, algorithm, function)


@pytest.mark.parametrize(
    ("curve", "algorithm", "path"),
    [
        ("b163", "ladder", 0),
        ("ss97", "glv", 0),
        pytest.param("p256", "fixed-window", 0, marks=full),
        pytest.param("b233", "ladder", -1, marks=full),
        pytest.param("secp256k1", "glv", -1, marks=full),
        pytest.param("bls12-381", "glv", 0, marks=full),
        pytest.param("edwards25519", "fixed-window", 0, marks=full),
        pytest.param("curve25519", "ladder", 0, marks=full),
        pytest.param("t127-plus", "fixed-window", 0, marks=full),
    ],
)
def test_a_loop_is_proved(curve, algorithm, path):
    found = verdict_on(curve, algorithm, path)
    assert found.verdict == "proved", found.explanation()


@pytest.mark.parametrize("window", [2, *(pytest.param(w, marks=full) for w in (1, 3, 5))])
def test_any_width_is_proved(window):
    assert (
        verdict_on(tiny_curve(251, 1, 1, a4=-3), "fixed-window", window=window).verdict == "proved"
    )


@pytest.mark.parametrize(
    ("curve", "algorithm"),
    [
        (tiny_curve(251, 1, 1, a4=-3), "fixed-window"),
        (tiny_curve(199, 1, 1, a4=0), "glv"),
        pytest.param("p256", "fixed-window", marks=full),
        pytest.param("secp256k1", "glv", marks=full),
    ],
    ids=lambda x: getattr(x, "name", x),
)
def test_a_last_addition_that_is_incomplete_is_rejected(curve, algorithm, monkeypatch):
    monkeypatch.setattr(Layout, "careful_windows", 0)
    found = verdict_on(curve, algorithm)
    assert found.verdict == "refuted" or (found.verdict, curve) == ("undecided", "secp256k1")
    assert "may meet" in found.reason and "odd_digits.low" in found.trace[-1].path


def is_right(context, function):
    cases = [(1, True), *((k, False) for k in range(context.curve.order))]
    try:
        return not any(fault_of_multiplication(context, function, *case) for case in cases)
    except (Stuck, Failed):
        return False


@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 100), marks=full)])
@pytest.mark.parametrize(
    ("algorithm", "curve", "window"),
    [
        ("fixed-window", tiny_curve(101, 1, 1, a4=-3), 2),
        ("glv", tiny_curve(199, 1, 1, a4=0), 2),
        ("ladder", tiny_curve(2, 7, 2, a2=1), None),
    ],
    ids=["fixed-window", "glv", "ladder"],
)
def test_a_mutant_that_is_proved_is_right_on_every_scalar(algorithm, curve, window, seeds):
    context, function = loops.built(Request(curve, algorithms=(algorithm,), window=window))
    code, verdicts = code_of(function, Multiples(context).assumed), set()
    for rng in map(Random, seeds):
        while not (mutation := mutation_of(rng.choice(code), rng)):
            pass
        with mutation.applied():
            verdicts.add(verdict := judge_multiplication(context, algorithm, function).verdict)
            assert verdict != "proved" or is_right(context, function), mutation.description
    assert "refuted" in verdicts


@full
def test_what_is_beyond_the_method_is_undecided_at_its_line():
    found = verdict_on(tiny_curve(2, 7, 2, a2=1), "montgomery-halving")
    assert found.verdict == "undecided" and "only tested" in found.reason
    assert found.trace[-1].path.endswith("montgomery_halving.low")


def test_a_reduction_that_stops_early_is_refuted():
    context, _ = loops.built(Request(load_curve("ss47")))
    function = function_of(context.scalars.from_bytes)
    assert judge_reduction(context, "", function).verdict == "proved"
    _, rounds = [x for x in function.body if isinstance(x, tree.For)][-1].reads
    with Mutation(rounds, "value", rounds.value - 1, "").applied():
        assert judge_reduction(context, "", function).verdict == "refuted"


def test_the_command_proves_loops_and_the_kernels_of_scalars(opgen, tmp_path):
    curve = write_curve(tiny_curve(199, 1, 1, a4=0), tmp_path)
    process = opgen("verify", "--curve", curve, "--json")
    assert process.returncode == 0, process.stdout
    proved = {x["name"] for x in json.loads(process.stdout)["results"] if x["verdict"] == "proved"}
    assert proved >= {"glv", "fixed-window", "scalar_reduction", "mod_n_mul", "fe_mul"}
