from random import Random

import pytest

from opgen.codegen.algorithms.recoding.integers import integers
from opgen.codegen.algorithms.recoding.windows import Window
from opgen.low import PORTABLE, define, link
from tests.low.harness import Compiled

BITS = 120
Z = integers(BITS)
ORDER = 2**119 - 69
FACTOR = 3**70
WINDOWS = [Window(2, 2), Window(2, 5), Window(3, 1), Window(3, 3)]
OPERATIONS = {
    "sum": (lambda a, b: a + b, lambda a, b: a + b),
    "difference": (lambda a, b: a - b, lambda a, b: a - b),
    "product": (lambda a, b: (a >> 60) * (b >> 64), lambda a, b: (a >> 60) * (b >> 64)),
    "multiples": (lambda a, b: -3 * a + 7 * b, lambda a, b: -3 * a + 7 * b),
    "quotients": (lambda a, b: a / 27 + b / 8, lambda a, b: a // 27 + b // 8),
    "modular": (
        lambda a, b: Z.modular_multiple(FACTOR, a, ORDER) - Z.modular_multiple(1, b, ORDER),
        lambda a, b: FACTOR * a % ORDER - b % ORDER,
    ),
}


def value(encoded):
    n = sum(limb << 32 * i for i, limb in enumerate(encoded[0]))
    return n - (n >> Z.BITS - 1 << Z.BITS)


@pytest.fixture(scope="module", params=["sanitizers", "rust"])
def program(request, tmp_path_factory):
    pair = {"a": Z.Integer, "b": Z.Integer}
    exports = {f"{n}_vartime": define(f"{n}_vartime", pair, f) for n, (f, _) in OPERATIONS.items()}
    for i, window in enumerate(WINDOWS):
        exports[f"recode{i}_vartime"] = window.recoder(Z, 1 << BITS).recode_vartime
    folder = tmp_path_factory.mktemp("integers")
    with Compiled({PORTABLE: link(exports)}, PORTABLE, request.param, folder) as compiled:
        yield compiled


def samples():
    rng = Random(0)
    edges = [0, 1, 2, 8, 2**32 - 1, 2**32, ORDER - 1, ORDER, ORDER + 1, 2**BITS - 1]
    return edges + [rng.getrandbits(rng.randrange(1, BITS + 1)) for _ in range(100)]


@pytest.mark.parametrize("name", OPERATIONS)
def test_arithmetic_agrees_with_python(program, name):
    numbers = [sign * n for n in samples() for sign in (1, -1)]
    for a, b in zip(numbers, Random(1).sample(numbers, len(numbers)), strict=True):
        result = program.call(f"{name}_vartime", Z.encode(a), Z.encode(b))
        assert value(result) == OPERATIONS[name][1](a, b)


@pytest.mark.parametrize("window", WINDOWS, ids=str)
def test_windows_are_sparse_and_sum_to_the_scalar(program, window):
    for k in samples():
        digits = program.call(f"recode{WINDOWS.index(window)}_vartime", Z.encode(k))
        assert sum(digit * window.base**i for i, digit in enumerate(digits)) == k
        assert {abs(digit) for digit in digits} <= {0, *window.multiples}
        assert all(not any(digits[i + 1 : i + window.width]) for i, d in enumerate(digits) if d)
