"""The table of x86-64 intrinsics that more than one field family needs."""

from collections.abc import Sequence
from functools import cache

from opgen.low.routines import Primitive, native, overload
from opgen.low.tree import IMMEDIATE, WORD_ARRAY
from opgen.low.types import Type, Vector, Word, size, v128, v256


@cache
def _instruction(
    spelling: str, operands: tuple[Type, ...], result: Type, feature: str
) -> Primitive:
    letters = iter("abcdefgh")
    parameters = {"IMMEDIATE" if of is IMMEDIATE else next(letters): of for of in operands}
    in_rust = ", ".join(name for name in parameters if name != "IMMEDIATE")
    generic = "::<IMMEDIATE>" if IMMEDIATE in operands else ""
    in_c = ", ".join(f"{{{i}}}" for i in range(len(operands)))
    narrowed = "({c})" if isinstance(result, Word) else ""
    return native(
        spelling.lstrip("_"),
        parameters,
        result,
        c_expression=f"{narrowed}{spelling}({in_c})",
        rust=f"unsafe {{ {spelling}{generic}({in_rust}) }}",
        feature=feature,
    )


def instruction(spelling: str, operands: Sequence[Type], result: Type, feature: str) -> Primitive:
    """An intrinsic with one name in both languages. Its words have the types that Rust gives."""
    return _instruction(spelling, tuple(operands), result, feature)


def _memory(vector: Vector, stem: str, feature: str) -> tuple[Primitive, Primitive]:
    bits = vector.bits
    words = f"array[index..index + {bits // 8} / size_of::<T>()]"
    load = native(
        f"load{bits}",
        {"array": WORD_ARRAY, "index": size},
        vector,
        c_expression=f"{stem}_loadu_si{bits}((const __m{bits}i *)&{{0}}[{{1}}])",
        rust=f"let words = &{words};\nunsafe {{ {stem}_loadu_si{bits}(words.as_ptr().cast()) }}",
        feature=feature,
    )
    store = native(
        f"store{bits}",
        {"array": WORD_ARRAY, "index": size, "a": vector},
        (),
        c_expression=f"{stem}_storeu_si{bits}((__m{bits}i *)&{{0}}[{{1}}], {{2}})",
        rust=f"let words = &mut {words};\n"
        f"unsafe {{ {stem}_storeu_si{bits}(words.as_mut_ptr().cast(), a) }}",
        feature=feature,
        stores=True,
    )
    for symbol, name in (("^", "xor"), ("&", "and"), ("|", "or")):
        overload(symbol, instruction(f"{stem}_{name}_si{bits}", (vector, vector), vector, feature))
    return load, store


load128, store128 = _memory(v128, "_mm", "sse2")
load256, store256 = _memory(v256, "_mm256", "avx2")
