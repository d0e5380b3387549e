"""The primitives that every path has: barriers, declassification, wide products and carries."""

from functools import cache
from typing import Any

from opgen.low.emitter import error
from opgen.low.routines import Primitive, native
from opgen.low.types import Word, boolean, size, u32, u64
from opgen.low.values import Value, let
from opgen.low.words import word_type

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

_BARRIER_C = """\
#if defined(__GNUC__)
__asm__("" : "+r"(x));
return x;
#else
volatile {c} hidden = x;
return hidden;
#endif"""

# A volatile read works on every target, but only the empty assembly keeps the word in a register.
_BARRIER_RUST = """\
#[cfg(target_arch = "x86_64")]
{{
    let mut x = x{widen};
    unsafe {{ core::arch::asm!("/* {{0}} */", inout(reg) x, options(pure, nomem, nostack)) }};
    x{narrow}
}}
#[cfg(not(target_arch = "x86_64"))]
unsafe {{
    core::ptr::read_volatile(&x)
}}"""

_DECLASSIFY_C = """\
#if defined(OPGEN_VALGRIND)
extern void opgen_declassify(void *address, size_t length);
opgen_declassify(&x, sizeof x);
#endif
return x;"""

_DECLASSIFY_RUST = """\
#[cfg(opgen_valgrind)]
let x = {
    unsafe extern "C" {
        fn opgen_declassify(address: *mut u8, length: usize);
    }
    let mut x = x;
    unsafe { opgen_declassify((&raw mut x).cast(), size_of_val(&x)) };
    x
};
x"""

_MUL_ADD_64_C = """\
#if defined(__SIZEOF_INT128__)
__extension__ const unsigned __int128 sum = (unsigned __int128)a * b + c + d;
*out0 = (uint64_t)sum;
*out1 = (uint64_t)(sum >> 64);
#else
const uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
const uint64_t low = a0 * b0 + (uint32_t)c + (uint32_t)d;
const uint64_t left = a1 * b0 + (low >> 32) + (c >> 32);
const uint64_t right = a0 * b1 + (uint32_t)left + (d >> 32);
*out0 = (right << 32) | (uint32_t)low;
*out1 = a1 * b1 + (left >> 32) + (right >> 32);
#endif"""

_THROUGH_64_BITS_C = """\
const uint64_t wide = (uint64_t){value};
*out0 = (uint32_t)wide;
*out1 = (uint32_t)(wide >> {high});"""

_CARRY_64_C = """\
#if defined(__SIZEOF_INT128__)
__extension__ const unsigned __int128 wide = (unsigned __int128)a {sign} b {sign} c;
*out0 = (uint64_t)wide;
*out1 = (uint64_t)(wide >> 64) & 1;
#else
const uint64_t result = a {sign} b {sign} c;
*out0 = result;
*out1 = ({carry}) >> 63;
#endif"""


def _c_name(of: Word) -> str:
    return "size_t" if of is size else f"{'' if of.signed else 'u'}int{of.bits}_t"


@cache
def _barrier(of: Word) -> Primitive:
    name = "usize" if of is size else of.name
    widen, narrow = ("", "") if of is u64 else (" as u64", f" as {name}")
    return native(
        f"barrier_{of}",
        {"x": of},
        of,
        c=_BARRIER_C.format(c=_c_name(of)),
        rust=_BARRIER_RUST.format(widen=widen, narrow=narrow),
        doc="Hides a word from the optimiser, which might turn a mask into a branch.",
    )


@cache
def _declassify(of: Word) -> Primitive:
    return native(
        f"declassify_{of}",
        {"x": of},
        of,
        c=_DECLASSIFY_C,
        rust=_DECLASSIFY_RUST,
        doc="Marks a value that comes from secrets, but that the caller may learn.",
        public_result=True,
    )


@cache
def _mul_add(of: Word) -> Primitive:
    wide = f"u{2 * of.bits}"
    return native(
        f"mul_add_{of}",
        dict.fromkeys("abcd", of),
        (of, of),
        c=_MUL_ADD_64_C if of is u64 else _THROUGH_64_BITS_C.format(value="a * b + c + d", high=32),
        rust=f"let sum = (a as {wide}).wrapping_mul(b as {wide});\n"
        f"let sum = sum.wrapping_add(c as {wide}).wrapping_add(d as {wide});\n"
        f"(sum as {of}, (sum >> {of.bits}) as {of})",
        doc="The low and high words of a*b + c + d.",
    )


@cache
def _with_carry(of: Word, sign: str) -> Primitive:
    method = "add" if sign == "+" else "sub"
    carry = "(a & b) | ((a | b) & ~result)" if sign == "+" else "(~a & b) | ((~a | b) & result)"
    narrow = _THROUGH_64_BITS_C.format(value=f"a {sign} b {sign} c", high=32 if sign == "+" else 63)
    return native(
        f"{method}_carry_{of}",
        dict.fromkeys("abc", of),
        (of, of),
        c=_CARRY_64_C.format(sign=sign, carry=carry) if of is u64 else narrow,
        rust=f"let (result, first) = a.overflowing_{method}(b);\n"
        f"let (result, second) = result.overflowing_{method}(c);\n"
        f"(result, (first | second) as {of})",
        doc=f"a {sign} b {sign} c for a bit c, and the bit that is carried on.",
    )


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
    return u32(barrier(word | -word) >> word.type.bits - 1)


def mul_add(a: object, b: object, c: object, d: object) -> Any:
    return _mul_add(_limb_type(a, b, c, d))(a, b, c, d)


def mul_wide(a: object, b: object) -> Any:
    return mul_add(a, b, 0, 0)


def add_carry(a: object, b: object, carry: object) -> Any:
    return _with_carry(_limb_type(a, b, carry), "+")(a, b, carry)


def sub_borrow(a: object, b: object, borrow: object) -> Any:
    return _with_carry(_limb_type(a, b, borrow), "-")(a, b, borrow)
