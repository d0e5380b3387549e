"""A lifted function gives in each lane what the function gives, on random programs."""

from random import Random

import pytest

from opgen.errors import InputError
from opgen.low import load, u32
from opgen.low.evaluator import Evaluator
from opgen.low.lifting import Lifting

HEAD = """
from opgen.low import declassify, size, u32

class Box:
    n: u32

class Boxes:
    n: u32[3]

class Pair:
    box: Box
    words: u32[2]

def boxed(n: u32) -> Box:
    return Box(n)

def opened(a: Box) -> u32:
    return a.n

def times(a: Box, b: Box) -> Box:
    return Box(a.n * b.n + 1)

def all_boxed(n: u32[3]) -> Boxes:
    return Boxes(n)

def all_opened(a: Boxes) -> u32[3]:
    return a.n

def all_times(a: Boxes, b: Boxes) -> Boxes:
    return Boxes([x * y + 1 for x, y in zip(a.n, b.n)])

def both(P: Pair, i: size) -> (Pair, u32):
    return Pair(times(P.box, P.box), [P.words[1], P.words[i % 2]]), opened(P.box) ^ u32(i)

def f(x: u32, y: u32) -> u32[4]:
    common: size = 1
    P = Pair(boxed(y), [x, 7])
    row = Box[2]()
"""
STATEMENTS = [
    "x = x * 5 + y",
    "y = opened(P.box) + opened(row[common % 2])",
    "common = common * 3 + 1",
    "P.words[common % 2] = x ^ u32(common)",
    "P.box = times(P.box, boxed(x + P.words[0]))",
    "row[common % 2] = times(row[0], P.box)",
    "P, x = both(P, common)",
    "P.words[1] = opened(row[1])",
    "y = u32(common)",
]


def block(rng, depth, is_in_loop=False):
    for _ in range(rng.randint(1, 4)):
        if depth < 3 and rng.random() < 0.35:
            head = rng.choice([f"for i{depth} in range(3):", "if common % 4 == 1:"])
            inside = block(rng, depth + 1, is_in_loop or head.startswith("for"))
            yield from (head, *(f"    {line}" for line in inside))
        else:
            yield rng.choice(STATEMENTS + ["if common % 5 == 0: break"] * is_in_loop)


def lifted(folder, lines):
    lines = [*lines, "return [x, y, opened(P.box) + opened(row[1]), P.words[0] - P.words[1]]"]
    (folder / "program.low").write_text(HEAD + "".join(f"    {line}\n" for line in lines))
    module = load(folder / "program.low")
    names = ("boxed", "opened", "times")
    pairs = {getattr(module, x).specialise().function: getattr(module, f"all_{x}") for x in names}
    function, lifting = (
        module.f.specialise().function,
        Lifting(3, pairs, {module.Box: module.Boxes}),
    )
    return function, lifting.function(function).function


@pytest.mark.parametrize("seed", range(40))
def test_each_lane_is_as_the_function_alone(seed, tmp_path):
    rng = Random(seed)
    function, in_lanes = lifted(tmp_path, [*block(rng, 0), *block(rng, 0)])
    x, y = (tuple(u32.wrap(rng.getrandbits(32)) for _ in range(3)) for _ in range(2))
    call = Evaluator().call
    assert call(in_lanes, x, y) == tuple(call(function, *pair) for pair in zip(x, y, strict=True))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("if declassify(x) == 0: P.box = boxed(y)", "takes a course that depends on its operands"),
        ("x = P.box.n", "looks inside a field element"),
    ],
)
def test_what_cannot_share_one_course_is_refused(line, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        lifted(tmp_path, [line])
