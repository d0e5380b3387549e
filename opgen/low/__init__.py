"""The low-level form, in which kernels and algorithms are written: see docs/low-level-form.md."""

from opgen.low.interpreter import unroll
from opgen.low.linker import Unit, link
from opgen.low.modules import Module, load
from opgen.low.paths import PORTABLE, CpuPath
from opgen.low.routines import Routine, define, native, overload
from opgen.low.tree import IMMEDIATE, WORD_ARRAY, Data, Failure
from opgen.low.types import (
    Array,
    Public,
    Struct,
    Type,
    Word,
    boolean,
    i8,
    i16,
    i32,
    i64,
    size,
    u8,
    u16,
    u32,
    u64,
    v128,
    v256,
)
from opgen.low.values import Value, comment, let, member, table
from opgen.low.x86 import instruction

__all__ = [
    "IMMEDIATE",
    "PORTABLE",
    "WORD_ARRAY",
    "Array",
    "CpuPath",
    "Data",
    "Failure",
    "Module",
    "Public",
    "Routine",
    "Struct",
    "Type",
    "Unit",
    "Value",
    "Word",
    "boolean",
    "comment",
    "define",
    "i8",
    "i16",
    "i32",
    "i64",
    "instruction",
    "let",
    "link",
    "load",
    "member",
    "native",
    "overload",
    "size",
    "table",
    "u8",
    "u16",
    "u32",
    "u64",
    "unroll",
    "v128",
    "v256",
]
