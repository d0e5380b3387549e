"""The carry chains of words.low on x86-64, where a carry can stay in a flag.

Each has a form in intrinsics. Inline assembly takes its place where compilers fall short: none
keeps the two carries of ADCX and ADOX apart, and gcc spills even one.
"""

from collections.abc import Mapping, Sequence
from functools import cache

from opgen.low import CpuPath, native, u64
from opgen.low.routines import Primitive

ADX = CpuPath("adx", ("bmi2", "adx"))

# With a frame pointer there are 14 registers. Any operand may take one, if only as its address,
# so long rows read their array through one pointer, and still longer chains use the intrinsics.
_LONGEST_SUM = 7
_LONGEST_LOOSE_ROW, _LONGEST_ROW = 3, 6

_GCC_OR_CLANG = "defined(__GNUC__) && defined(__OPTIMIZE__)"
_GCC = f"{_GCC_OR_CLANG} && !defined(__clang__)"

_SUM_C = """\
unsigned char carry = 0;
#pragma GCC unroll {n}
for (size_t i = 0; i < {n}; i++) {{
    unsigned long long word;
    carry = {intrinsic}(carry, a[i], b[i], &word);
    out[i] = word;
}}"""

_SUM_RUST = """\
let mut out = [0; {n}];
let mut carry = 0;
#[allow(unused_unsafe)]
for i in 0..{n} {{
    carry = unsafe {{ {intrinsic}(carry, a[i], b[i], &mut out[i]) }};
}}
out"""

_ROW_C = """\
unsigned long long row[{n} + 1], high[{n} + 1] = {{0}};
unsigned char carry = 0;
#pragma GCC unroll {n}
for (size_t i = 0; i < {n}; i++) {{
    row[i] = _mulx_u64(a[i], factor, &high[i + 1]);
}}
#pragma GCC unroll {n}
for (size_t i = 0; i < {n}; i++) {{
    carry = _addcarry_u64(carry, row[i], high[i], &row[i]);
}}
(void)_addcarry_u64(carry, high[{n}], 0, &row[{n}]);
carry = 0;
#pragma GCC unroll {n}
for (size_t i = 0; i < {n}; i++) {{
    carry = _addcarry_u64(carry, row[i], total[i], &row[i]);
    out[i] = row[i];
}}
(void)_addcarry_u64(carry, row[{n}], 0, &row[{n}]);
out[{n}] = row[{n}];"""

_ROW_RUST = """\
let (mut out, mut high) = ([0; {n} + 1], [0; {n} + 1]);
#[allow(unused_unsafe)]
unsafe {{
    for i in 0..{n} {{
        out[i] = _mulx_u64(a[i], factor, &mut high[i + 1]);
    }}
    let mut carry = 0;
    for i in 0..{n} + 1 {{
        carry = _addcarry_u64(carry, out[i], high[i], &mut out[i]);
    }}
    carry = 0;
    for i in 0..{n} {{
        carry = _addcarry_u64(carry, out[i], total[i], &mut out[i]);
    }}
    _addcarry_u64(carry, out[{n}], 0, &mut out[{n}]);
}}
out"""


def _operands(array: str, n: int, constraint: str | None) -> tuple[list[str], dict[str, str]]:
    """How the code names the array's words, and C's operands: one each, or else a pointer."""
    if constraint:
        inputs = {f"{array}{i}": f'"{constraint}"({array}[{i}])' for i in range(n)}
        return [f"{{{name}}}" for name in inputs], inputs
    inputs = {array: f'"r"({array})', "read": f'"m"(*(const uint64_t (*)[{n}]){array})'}
    return [f"{8 * i}({{{array}}})" for i in range(n)], inputs


def _row_code(a: Sequence[str]) -> list[str]:
    """w += a * rdx, with the low halves carried in CF and the high halves in OF."""
    code = ["xorq {top}, {top}"]
    for i, word in enumerate(a):
        upper = f"{{high}}, {{w{i + 1}}}" if i + 1 < len(a) else "{top}, {high}"
        code += [f"mulxq {word}, {{low}}, {{high}}; adcxq {{low}}, {{w{i}}}; adoxq {upper}"]
    return [*code, "adcxq {high}, {top}"]


def _c_assembly(
    code: Sequence[str], start: str, n: int, inputs: Mapping[str, str], fresh: Sequence[str] = ()
) -> str:
    """The words w0, w1, ... begin as the array `start`. They and the first of `fresh` are `out`."""
    words = [f"w{i}" for i in range(n)]
    outputs = [*(f'[{w}] "+&r"({w})' for w in words), *(f'[{w}] "=&r"({w})' for w in fresh)]
    operands = [f"[{name}] {operand}" for name, operand in inputs.items()]
    lines = [
        *(f"uint64_t w{i} = {start}[{i}];" for i in range(n)),
        *([f"uint64_t {', '.join(fresh)};"] if fresh else []),
        "__asm__(",
        *('    "' + line.replace("{", "%[").replace("}", "]") + '\\n"' for line in code),
        *_operand_lines(outputs),
        *_operand_lines(operands),
        '    : "cc");',
        *(f"out[{i}] = {word};" for i, word in enumerate([*words, *fresh[:1]])),
    ]
    return "\n".join(lines)


def _operand_lines(operands: Sequence[str]) -> list[str]:
    groups = [", ".join(operands[i : i + 4]) for i in range(0, len(operands), 4)]
    return ("    : " + ",\n      ".join(groups)).splitlines()


def _rust_row_assembly(code: Sequence[str], n: int) -> str:
    arguments = [
        *(f'"{line}"' for line in code),
        *(f"w{i} = inout(reg) total[{i}] => out[{i}]" for i in range(n)),
        f"top = out(reg) out[{n}]",
        "low = out(reg) _",
        "high = out(reg) _",
        "a = in(reg) a.as_ptr()",
        'in("rdx") factor',
        "options(att_syntax, pure, readonly, nostack)",
    ]
    call = ["core::arch::asm!(", *(f"    {argument}," for argument in arguments), ");"]
    lines = [f"let mut out = [0; {n + 1}];", "unsafe {", *(f"    {line}" for line in call), "}"]
    return "\n".join([*lines, "out"])


@cache
def _sum(first: str, rest: str, intrinsic: str, n: int) -> Primitive:
    c = _SUM_C.format(n=n, intrinsic=intrinsic)
    if n <= _LONGEST_SUM:
        b, inputs = _operands("b", n, "rme")
        code = [f"{rest if i else first}q {b[i]}, {{w{i}}}" for i in range(n)]
        c = f"#if {_GCC}\n{_c_assembly(code, 'a', n, inputs)}\n#else\n{c}\n#endif"
    return native(
        f"{first}_chain_{n}",
        {"a": u64[n], "b": u64[n]},
        u64[n],
        c=c,
        rust=_SUM_RUST.format(n=n, intrinsic=intrinsic),
        feature="adx",
        doc=f"a {'+' if first == 'add' else '-'} b in {n} words.",
    )


@cache
def _row(n: int) -> Primitive:
    c, rust = _ROW_C.format(n=n), _ROW_RUST.format(n=n)
    if n <= _LONGEST_ROW:
        is_loose = n <= _LONGEST_LOOSE_ROW  # and then LLVM's own code is faster
        a, inputs = _operands("a", n, "rm" if is_loose else None)
        inputs["factor"] = '"d"(factor)'
        assembly = _c_assembly(_row_code(a), "total", n, inputs, ("top", "low", "high"))
        c = f"#if {_GCC if is_loose else _GCC_OR_CLANG}\n{assembly}\n#else\n{c}\n#endif"
        rust = rust if is_loose else _rust_row_assembly(_row_code(a), n)
    return native(
        f"mul_chain_{n}",
        {"total": u64[n], "a": u64[n], "factor": u64},
        u64[n + 1],
        c=c,
        rust=rust,
        feature="adx",
        doc="total + a * factor.",
    )


CHAINS = {
    "add_chain": lambda n, *operands: _sum("add", "adc", "_addcarry_u64", n)(*operands),
    "sub_chain": lambda n, *operands: _sum("sub", "sbb", "_subborrow_u64", n)(*operands),
    "mul_chain": lambda n, *operands: _row(n)(*operands),
}
