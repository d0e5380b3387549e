"""A mistake in a `.low` file is reported at its line."""

import pytest

from opgen.errors import InputError
from opgen.low import link, load

HELPERS = """
from opgen.low import InPlace, Public, declassify, macro, size, u32, u64, unroll

def peek_vartime(x: u32) -> u32:
    return u32(1) if x else 0

def repeat(n: size) -> u32:
    return u32(n)

def fill(x: InPlace[u32[4]], y: u32[4]):
    x[0] = y[1]

@macro
def early(x):
    if x:
        return x
"""
HEADER = "def f(secret: u32, known: Public[u32], words: u32[4]) -> u32:"

# Each body has its mistake on its last line, or on the line marked with #.
MISTAKES = {
    "if secret:  #\n    return 1\nreturn 0": "a secret decides a branch",
    "x = known\nwhile x:  #\n    x = secret\nreturn x": "a secret decides a branch",
    "return words[secret & 3]": "a secret is an index",
    "x = u32[2]()\nx[0] = secret\nreturn words[x[1]]": "a secret is an index",
    "return known // secret": "a secret is in a division",
    "return u32(secret == 1 and known == 2)": "a secret decides a branch",
    "return peek_vartime(secret)": "a secret is passed as `x` of `peek_vartime`",
    "return repeat(size(secret))": "a secret is passed as `n` of `repeat`",
    "return secret + u64(known)": "operands of types u32 and u64",
    "return secret + 2**32": "does not fit in u32",
    "return words[4]": "index 4 is outside u32[4]",
    "return 1 << known": "the shifted integer has no type",
    "return words": "expected u32, found u32[4]",
    "return secrte": "`secrte` is not declared",
    "n = 0\nfor i in range(4):\n    n += words[i]  #\nreturn n": "`n` is not defined here",
    "x = [0]\nfor i in range(4):  #\n    x[0] ^= words[i]\nreturn x[0]": "outside the loop",
    "for x in unroll(words):\n    if known:\n        break": "cannot `break` an unrolled loop",
    "return f(secret, known, words)": "calls itself",
    "return repeat(1, 2)": "`repeat` takes (n)",
    "fill(words, words)": "only a local variable can be stored into",
    "x = words\nfill(x, x)": "a part of what it changes",
    "import os": "no such statement",
    "x: u32": "a declaration is `name: type = value`",
    "return (": "never closed",
}


def build(folder, body, header=HEADER):
    source = folder / "mistake.low"
    source.write_text(f"{HELPERS}\n{header}\n    " + body.replace("\n", "\n    ") + "\n")
    return link({"f_vartime": getattr(load(source), header[4 : header.index("(")])})


@pytest.mark.parametrize(("body", "cause"), MISTAKES.items(), ids=range(len(MISTAKES)))
def test_a_mistake_is_located(tmp_path, body, cause):
    with pytest.raises(InputError) as raised:
        build(tmp_path, body)
    assert cause in raised.value.cause
    lines = body.split("\n")
    faulty = next((line for line in lines if line.endswith("#")), lines[-1])
    assert raised.value.location.text.strip() == faulty.strip()


def test_a_macro_cannot_return_from_a_run_time_branch(tmp_path):
    with pytest.raises(InputError, match="a macro cannot return"):
        build(tmp_path, "return early(known)")


def test_a_secret_may_be_used_once_it_is_declassified_or_in_variable_time(tmp_path):
    assert build(tmp_path, "return words[declassify(secret) & 3]").exports
    assert build(tmp_path, "return words[secret & 3]", HEADER.replace("f(", "f_vartime(")).exports


def test_a_variable_time_function_keeps_its_suffix(tmp_path):
    (tmp_path / "helpers.low").write_text(HELPERS)
    with pytest.raises(InputError, match="without `_vartime`"):
        link({"peek": load(tmp_path / "helpers.low").peek_vartime})
