"""The primitives that every path has: barriers, declassification, wide products and carries."""

from collections.abc import Callable, Sequence
from functools import cache
from operator import lshift, mul, rshift
from typing import Any

from opgen.low.emitter import error
from opgen.low.routines import Primitive, define, parameters_of
from opgen.low.tree import Call, Expression, Intrinsic, Literal, Operation
from opgen.low.types import Word, boolean, size, u32, u64
from opgen.low.values import Value, let
from opgen.low.words import cast, word_type

__all__ = [
    "add_carry",
    "barrier",
    "declassify",
    "is_nonzero",
    "mask",
    "mul_add",
    "mul_wide",
    "sub_borrow",
]


def _primitive(
    kind: str,
    of: Word,
    operands: Sequence[str],
    meaning: Callable[..., object],
    doc: str,
    public_result: bool = False,
    needs: tuple[Intrinsic, ...] = (),
) -> Primitive:
    """One operand gives one result, and more give two."""
    parameters = dict.fromkeys(operands, of)
    routine = define(f"meaning_of_{kind}_{of}", parameters, meaning)
    results = (of,) if len(operands) == 1 else (of, of)
    intrinsic = Intrinsic(
        f"{kind}_{of}",
        parameters_of(parameters),
        results,
        lambda _: routine.function,
        doc,
        public_result=public_result,
        needs=needs,
    )
    return Primitive(intrinsic)


def _twice_as_wide(of: Word) -> Word:
    """Only meanings have a word of 128 bits."""
    return Word(f"u{2 * of.bits}", 2 * of.bits)


@cache
def _barrier(of: Word) -> Primitive:
    doc = "Hides a word from the optimiser, which might turn a mask into a branch."
    return _primitive("barrier", of, "x", lambda x: x, doc)


@cache
def _declassify(of: Word) -> Primitive:
    """Without a barrier, a branch on the value can become one on each secret that it comes from."""
    doc = "Marks a value that comes from secrets, but that the caller may learn."
    needs = (_barrier(of).intrinsic,)
    return _primitive("declassify", of, "x", lambda x: x, doc, public_result=True, needs=needs)


@cache
def _mul_add(of: Word) -> Primitive:
    def meaning(*operands: Value) -> object:
        a, b, c, d = map(_twice_as_wide(of), operands)
        total = let("total", a * b + c + d)
        return of(total), of(total >> of.bits)

    doc = "The low and high words of a*b + c + d."
    needs = (_wide_product(), _barrier(u32).intrinsic) if of is u32 else (_mul_add(u32).intrinsic,)
    return _primitive("mul_add", of, "abcd", meaning, doc, needs=needs)


def _function(
    name: str,
    operands: dict[str, Word],
    result: Word,
    meaning: Callable[..., object],
    doc: str,
    *needs: Intrinsic,
) -> Intrinsic:
    function = define(f"meaning_of_{name}", operands, meaning).function
    return Intrinsic(name, parameters_of(operands), (result,), lambda _: function, doc, needs=needs)


@cache
def _wide_product() -> Intrinsic:
    doc = "a*b, without the compiler's own routine, which may branch on the operands."
    operands, hide = {"a": u32, "b": u32}, _barrier(u32).intrinsic
    return _function("wide_product_u32", operands, u64, lambda a, b: u64(a) * u64(b), doc, hide)


@cache
def _operator(symbol: str, of: Word) -> Intrinsic:
    if symbol == "*":
        needs = [_wide_product(), *([_operator("*", u32)] if of.bits == 64 else [])]
        return _function(f"product_{of}", {"a": of, "b": of}, of, mul, "a*b.", *needs)
    name, meaning = ("shift_left", lshift) if symbol == "<<" else ("shift_right", rshift)
    return _function(f"{name}_{of}", {"a": of, "count": size}, of, meaning, f"a {symbol} count.")


def stand_in(expression: Expression) -> Call | None:
    """What is printed for an operator that some compilers leave to a routine of their library."""
    if not isinstance(expression, Operation) or expression.symbol not in ("*", "<<", ">>"):
        return None
    of, (a, b) = word_type(expression.type), expression.operands
    if of is size or of.bits < 32:
        return None
    if expression.symbol != "*":
        is_plain, b = of.bits == 32 or isinstance(b, Literal), cast(size, b)
    else:
        is_plain = isinstance(b, Literal) and abs(b.value).bit_count() == 1
    return None if is_plain else Call(of, (a, b), _operator(expression.symbol, of))


@cache
def _with_carry(of: Word, sign: str) -> Primitive:
    def meaning(*operands: Value) -> object:
        a, b, c = map(_twice_as_wide(of), operands)
        total = let("total", a + b + c if sign == "+" else a - b - c)
        return of(total), of(total >> of.bits) & 1

    doc = f"a {sign} b {sign} c for a bit c, and the bit that is carried on."
    kind = "add_carry" if sign == "+" else "sub_carry"
    return _primitive(kind, of, "abc", meaning, doc, needs=(_barrier(of).intrinsic,))


def _limb_type(*operands: object) -> Word:
    of = next((x.type for x in operands if isinstance(x, Value)), None)
    if of is not u32 and of is not u64:
        raise error(f"expected u32 or u64, found {of or 'only integers'}")
    return word_type(of)


def barrier(x: Value) -> Any:
    return _barrier(word_type(x.type))(x)


def declassify(x: Value) -> Any:
    return _declassify(word_type(x.type))(x)


def mask(of: Word, bit: Value) -> Any:
    """Hiding the bit, not the mask, also keeps the optimiser from choosing 0 or -1 by a branch."""
    return -barrier(of(bit))


def is_nonzero(x: Value) -> Any:
    if x.type is boolean:
        return u32(x)
    word = let("", (u64 if x.type.bits == 64 else u32)(x))
    return u32(barrier(word | -word) >> (word.type.bits - 1))


def mul_add(a: object, b: object, c: object, d: object) -> Any:
    return _mul_add(_limb_type(a, b, c, d))(a, b, c, d)


def mul_wide(a: object, b: object) -> Any:
    return mul_add(a, b, 0, 0)


def add_carry(a: object, b: object, carry: object) -> Any:
    return _with_carry(_limb_type(a, b, carry), "+")(a, b, carry)


def sub_borrow(a: object, b: object, borrow: object) -> Any:
    return _with_carry(_limb_type(a, b, borrow), "-")(a, b, borrow)
