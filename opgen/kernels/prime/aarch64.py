"""The carry chains of words.low on AArch64. Those too long for one piece of assembly are cut."""

from collections.abc import Callable
from functools import partial
from typing import Any

from opgen.low import let, u64
from opgen.low.targets import known_targets

_ARM = known_targets()["aarch64"]
_LONGEST = 8  # with more words, the operands leave a compiler no registers

UMULH = _ARM.path("umulh", "neon")


def _words(words: list[Any]) -> Any:
    return u64[len(words)](words)


def _chain(name: str, n: int, a: Any, b: Any) -> Any:
    if n <= _LONGEST:
        return _ARM.sequence(name, n)(a, b)
    # The low part has a word to spare, which ends as its carry, or as minus its borrow.
    k, a, b = _LONGEST - 1, list(let("a", a)), list(let("b", b))
    *low, carry = _chain(name, k + 1, _words([*a[:k], 0]), _words([*b[:k], 0]))
    # The high part begins with a word that carries, or borrows, just if the low part has.
    first, bit = (2**64 - 1, carry) if name == "add_chain" else (0, carry & 1)
    _, *high = _chain(name, n - k + 1, _words([first, *a[k:]]), _words([bit, *b[k:]]))
    return _words([*low, *high])


def _row(n: int, total: Any, a: Any, factor: Any) -> Any:
    if n <= _LONGEST + 1:
        return _ARM.sequence("mul_chain", n)(total, a, factor)
    k, total, a, factor = (
        _LONGEST,
        list(let("total", total)),
        list(let("a", a)),
        let("f", u64(factor)),
    )
    *low, carry = _row(k, _words(total[:k]), _words(a[:k]), factor)
    high = _row(n - k, _words(total[k:]), _words(a[k:]), factor)
    return _words([*low, *_chain("add_chain", n - k + 1, high, _words([carry, *[0] * (n - k)]))])


CHAINS: dict[str, Callable[..., Any]] = {
    "add_chain": partial(_chain, "add_chain"),
    "sub_chain": partial(_chain, "sub_chain"),
    "mul_chain": _row,
}
