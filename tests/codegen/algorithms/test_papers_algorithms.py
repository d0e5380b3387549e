import json
import re

import pytest

from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.check.runner import Status, check_time
from opgen.check.toolchains import RUST_RELEASE, Toolchain, fastest_path
from opgen.codegen.algorithms.registry import algorithms
from opgen.codegen.generate import selector_for
from opgen.codegen.lowering.context import Context
from opgen.codegen.request import Request
from opgen.errors import InputError
from opgen.kernels.runtime import runtime_for
from opgen.library.curves import curve_names, load_curve
from opgen.low import PORTABLE
from tests.codegen.algorithms.builds import CHECKED, QUICK, applicable, running, written
from tests.curve_names import WITHOUT_VECTORS
from tests.tiny_curves import tiny_curve

LANGUAGES = ("c", "rust")
VECTOR_SAMPLE = {("k163", "c"), ("oef13", "rust"), ("ss17", "c"), ("t127-plus", "rust")}

# The arguments of `tiny_curve`.
TINY = {
    "binary-2": ((2, 7, 2), {"a2": 1}),
    "binary-4": ((2, 9, 4), {"a2": 6}),
    "koblitz-2": ((2, 7, 2), {"a2": 1, "a6": 1}),
    "koblitz-4": ((2, 7, 4), {"a2": 0, "a6": 1}),
    "ternary-plus": ((3, 5, 3), {"a2": 1}),
    "ternary-plus-even": ((3, 4, 3), {"a2": 1}),
    "ternary-minus": ((3, 5, 1), {"a2": -1}),
    "supersingular-1": ((3, 5, 1), {"a2": 0, "a4": -1, "a6": -1}),
    "supersingular-7": ((3, 5, 7), {"a2": 0, "a4": -1, "a6": 1}),
    "prime": ((1009, 1, 1), {}),
    "prime-4": ((1009, 1, 4), {}),
    "prime-general": ((211, 1, 1), {"a1": 1, "a3": 1}),
    "few-points": ((13, 1, 2), {}),
    "extension": ((5, 5, 8), {"a4": 4, "a6": 4}),
}
TINY_SAMPLE = {
    ("binary-4", "rust"),
    ("koblitz-2", "c"),
    ("ternary-minus", "c"),
    ("supersingular-1", "rust"),
    ("prime", "c"),
    ("extension", "c"),
}


def matrix(cases, sample):
    return [
        pytest.param(*case, language, marks=() if (*case, language) in sample else pytest.mark.full)
        for case in cases
        for language in LANGUAGES
    ]


def tiny(name):
    arguments, coefficients = TINY[name]
    return tiny_curve(*arguments, **coefficients)


def check_products(code, curve, cases):
    for k, point, product in cases:
        arguments = encode_scalar(curve, k), encode_point(curve, point)
        for name, function in code.manifest.algorithms.items():
            assert code.call(function, *arguments) == encode_point(curve, product), (name, k)


def vector_cases(reference, curve):
    def point(entry):
        return entry and tuple(curve.field(int(x, 16)) for x in entry)

    entries = json.loads((reference / "vectors" / f"{curve.name}.json").read_text())["mul"]
    return [(int(entry["k"], 16), point(entry["p"]), point(entry["kp"])) for entry in entries]


def every_scalar(curve):
    multiples = [None]
    for _ in range(curve.order - 1):
        multiples.append(curve.group.add(multiples[-1], curve.generator))
    yield 5, None, None
    for k in range(max(curve.order + 2, 256)):
        base = k % 3 + 1
        yield k, multiples[base], multiples[k * base % curve.order]


@pytest.mark.every(4)
@pytest.mark.parametrize(
    ("name", "language"),
    matrix([(name,) for name in curve_names() if name not in WITHOUT_VECTORS], VECTOR_SAMPLE),
)
def test_every_algorithm_passes_the_vectors(name, language, reference, require, tmp_path):
    require("gcc", "rustc")
    curve = load_curve(name)
    with running(written(curve, language, applicable(curve), tmp_path), QUICK, tmp_path) as code:
        check_products(code, curve, vector_cases(reference, curve))


@pytest.mark.full
@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", [name for name in curve_names() if name.startswith("ss")])
def test_basis_conversion_passes_the_vectors(name, language, reference, tmp_path):
    curve = load_curve(name)
    names = applicable(curve, "basis_conversion")
    generated = written(curve, language, names, tmp_path, basis_conversion=True)
    with running(generated, QUICK, tmp_path) as code:
        check_products(code, curve, vector_cases(reference, curve))


@pytest.mark.full
@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", WITHOUT_VECTORS)
def test_other_models_agree_with_their_group_law(name, language, tmp_path):
    curve = load_curve(name)
    scalars = [0, 1, 2, 3, 6, 1739, curve.order // 3, curve.order - 1, curve.order]
    cases = [(k, curve.generator, curve.group.multiply(k, curve.generator)) for k in scalars]
    with running(written(curve, language, applicable(curve), tmp_path), QUICK, tmp_path) as code:
        check_products(code, curve, cases)


@pytest.mark.every(3)
@pytest.mark.parametrize(("name", "language"), matrix([(name,) for name in TINY], TINY_SAMPLE))
def test_every_scalar_on_a_tiny_curve(name, language, require, tmp_path):
    require("gcc", "rustc")
    curve = tiny(name)
    with running(written(curve, language, applicable(curve), tmp_path), CHECKED, tmp_path) as code:
        check_products(code, curve, every_scalar(curve))


SETTINGS = [
    ("supersingular-7", {"window": 5, "basis_conversion": True}),
    *(("koblitz-4", {"window": width}) for width in (2, 4, 7, 9)),
    *(("supersingular-1", {"window": width}) for width in (2, 3, 4, 6)),
    ("ternary-plus", {"window": 4}),
    ("ternary-plus", {"window": 1, "partner": "triple"}),
    ("ternary-plus", {"partner": "double"}),
    *(("binary-2", {"split": split}) for split in (1, 3)),
    *(("prime", {"split": split}) for split in (0, 3, 6)),
    *(("extension", {"table_size": size}) for size in (0, 1, 2)),
    ("ternary-minus", {"split": 4}),
    ("few-points", {"window": 6}),
]


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "options"),
    [pytest.param(*case, marks=[pytest.mark.full] * bool(i)) for i, case in enumerate(SETTINGS)],
    ids=str,
)
def test_every_scalar_under_a_setting(name, options, require, tmp_path):
    require("gcc")
    curve = tiny(name)
    # That one has fewer widths, and tests of its own.
    names = [x for x in applicable(curve, list(options)[-1]) if x != "tau-fixed-window"]
    with running(written(curve, "c", names, tmp_path, **options), CHECKED, tmp_path) as code:
        check_products(code, curve, every_scalar(curve))


@pytest.mark.parametrize(
    ("algorithm", "curve", "condition"),
    [
        ("halve-and-add", "p256", "characteristic 2"),
        ("montgomery-halving", ((2, 6, 2), {}), "odd degree, and m = 6"),
        ("parallel-halve", ((2, 7, 8), {}), "it is 8"),
        ("third-and-add", "ss97", "a\\*x\\^2 \\+ b in characteristic 3"),
        ("third-and-add", ((3, 5, 1), {"a2": 5}), "a = 1 or a = -1"),
        ("parallel-third", ((3, 3, 3), {"a2": 1}), "prime to 3 when a = 1, and m = 3"),
        ("parallel-third", ((3, 5, 9), {"a2": 1}), "it is 9"),
        ("triple-and-add", "b233", "characteristic 3"),
        ("double-base", "t127-plus", "other than 3"),
        ("tau-naf", "b233", "a Koblitz curve"),
        ("tau-smart", "k233", "a supersingular curve"),
        ("cyclic-window", "p256", "m from 2 to 64"),
        ("cyclic-window", ((5, 3, 1), {"a4": 7}), "coefficients in GF\\(p\\)"),
    ],
)
def test_a_failing_condition_is_named(algorithm, curve, condition):
    given = load_curve(curve) if isinstance(curve, str) else tiny_curve(*curve[0], **curve[1])
    with pytest.raises(InputError, match=condition):
        algorithms()[algorithm].require(given)


@pytest.mark.full
@pytest.mark.parametrize(
    "toolchain",
    [
        Toolchain("clang", ("-O2",)),
        pytest.param(Toolchain("gcc", ("-O3",)), marks=pytest.mark.full),
        pytest.param(RUST_RELEASE, marks=pytest.mark.full),
    ],
    ids=str,
)
def test_the_ladders_of_halvings_keep_the_scalar_secret(toolchain, require, tmp_path):
    require("valgrind", "gcc", toolchain.compiler)
    curve, language = load_curve("b163"), "rust" if toolchain is RUST_RELEASE else "c"
    functions = ("mul_bytes", "mul_bytes_parallel_montgomery")
    names = ("montgomery-halving", "parallel-montgomery")
    generated = written(curve, language, names, tmp_path, functions)
    arguments = [encode_scalar(curve, curve.order // 7), encode_point(curve, curve.generator)]
    path = fastest_path(generated.manifest.paths[1:])
    result = check_time(generated, path, toolchain, dict.fromkeys(functions, arguments))
    assert result.status is Status.PASSED, result.detail


def test_memory_bounds_the_table(tmp_path):
    curve = load_curve("oef13")
    text = written(curve, "c", ["cyclic-window"], tmp_path, max_points=3).manifest.summaries
    assert text == {"cyclic-window": "a cyclic window in base phi with L = 2 (3 points)"}
    with pytest.raises(InputError, match="at least 8 points"):
        written(curve, "c", ["wnaf"], tmp_path, max_points=3, window=5)
    with pytest.raises(InputError, match="--window 40"):
        written(curve, "c", ["wnaf"], tmp_path, window=40)


@pytest.mark.parametrize("name", ["ss97", pytest.param("ss509", marks=pytest.mark.full)])
def test_factored_digits_store_less_than_windows_by_default(name):
    request = Request(load_curve(name))
    runtime = runtime_for(request.curve.field)
    context = Context(selector_for(request, runtime), runtime.kernels(PORTABLE))

    def settings(algorithm):
        summary = algorithms()[algorithm].build(context, request.options).summary
        return tuple(map(int, re.search(r"width (\d+).*\((\d+) point", summary).groups()))

    for width, points in map(settings, ("tau-low-memory", "tau-sqrt-memory")):
        assert width > 2 and points < settings("tau-window")[1]
