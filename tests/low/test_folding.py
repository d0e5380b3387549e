"""Folding shortens a function and leaves its meaning, on random programs."""

from random import Random

import pytest

from opgen.low import load, tidy, tree
from opgen.low.evaluator import Evaluator

HEAD = """
from opgen.low import u64
from opgen.low.targets import known_targets

X86 = known_targets()["x86_64"]
get, put, up = map(X86.instruction, ("_mm_loadu_si128", "_mm_storeu_si128", "_mm_slli_epi64"))

class Both:
    low: X86.vectors["v128"]
    high: X86.vectors["v128"]

def f(given: u64[4]) -> u64[4]:
    a = u64[4](list(given))
    x, y, w = get(a, 0), get(a, 2), a[1]
    both = Both(x, y)
"""


def statements(rng, depth, vectors, words):
    for _ in range(rng.randint(3, 9)):
        (p, q), v, i = rng.choices(vectors, k=2), rng.choice(words), rng.randrange(3)
        vector, word = (rng.choice([old, f"{old}{rng.getrandbits(30)}"]) for old in ("x", "w"))
        member, margin = rng.choice(["both.low", "both.high"]), "    " * depth
        values = [f"get(a, {i})", f"up({p}, 3) ^ {q}", member, p]
        match rng.randrange(8):
            case 0 | 1 | 2:
                yield f"{margin}{vector} = {rng.choice(values)}"
                vectors = [*vectors, vector, vector]
            case 3:
                yield f"{margin}{word} = a[{i}]"
                words = [*words, word]
            case 4 | 5:
                stores = [
                    f"put(a, {i}, {p})",
                    f"{member} = {p}",
                    f"a[{i}] = {v} + 7",
                    "x, y = y, x",
                ]
                yield margin + rng.choice(stores)
            case _ if depth < 3:
                yield f"{margin}for _ in range(2):\n{margin}    a[3] += 1"
                yield from statements(rng, depth + 1, vectors, words)
    yield f"{margin}put(a, 1, {vectors[-1]} ^ get(a, 2) ^ both.low); a[0] ^= {words[-1]}"


@pytest.mark.parametrize("seed", range(3))
def test_a_folded_function_is_shorter_and_gives_the_same(seed, tmp_path, monkeypatch):
    rng, saved = Random(seed), 0
    for number in range(25):
        file = tmp_path / f"f{number}.low"
        file.write_text(HEAD + "\n".join([*statements(rng, 1, ["x", "y"], ["w"]), "    return a"]))
        folded = load(file).f.specialise().function
        with monkeypatch.context() as patch:
            for name in ("folded", "renewed"):
                patch.setattr(tidy, name, lambda block, **_: block)
            plain = load(file).f.specialise().function
        given = tuple(rng.getrandbits(64) for _ in range(4))
        assert Evaluator().call(folded, given) == Evaluator().call(plain, given), file.read_text()
        saved += len([*tree.statements(plain.body)]) - len([*tree.statements(folded.body)])
    assert saved > 25
