"""Prints a list of instructions in C and Rust: as inline assembly, or else as intrinsics."""

from collections.abc import Callable, Sequence

from opgen.backends.carry_chains import c_intrinsics, rust_intrinsics
from opgen.backends.layout import indented
from opgen.low import Array
from opgen.low.targets.assembly import Assembly, Step

# Without optimisation, compilers run out of registers.
_OPTIMISING = "defined(__GNUC__) && defined(__OPTIMIZE__)"
_EXTENT = "struct __attribute__((may_alias)) all_{array} {{ uint64_t words[{length}]; }};"
_WORD_BYTES = 8


class _Operands:
    """The registers and memory of a sequence, by the way in which the compiler supplies them."""

    def __init__(self, assembly: Assembly) -> None:
        assembler, start = assembly.assembler, assembly.start
        self.fixed = {name: word for name, word in start.items() if name in assembler.constraints}
        self.carried = {name: word for name, word in start.items() if name not in self.fixed}
        places = dict.fromkeys(place for step in assembly.steps for place in step.places.values())
        scalars = [x.name for x in assembly.parameters if not isinstance(x.type, Array)]
        self.words = [place for place in places if "[" in place or place in scalars]
        self.fresh = [place for place in places if place not in start and place not in self.words]
        self.arrays = {
            parameter.name: parameter.type.length
            for parameter in assembly.parameters
            if isinstance(parameter.type, Array)
            and any(word.startswith(f"{parameter.name}[") for word in self.words)
        }


def c_assembly(assembly: Assembly) -> list[str]:
    if not assembly.assembler.c_types:
        return _c_inline(assembly)
    intrinsics = c_intrinsics(assembly)
    if "gcc" not in assembly.compilers:
        return intrinsics
    test = _OPTIMISING + ("" if "clang" in assembly.compilers else " && !defined(__clang__)")
    return [f"#if {test}", *_c_inline(assembly), "#else", *intrinsics, "#endif"]


def rust_assembly(assembly: Assembly) -> list[str]:
    if "rustc" in assembly.compilers or not assembly.assembler.c_types:
        return _rust_inline(assembly)
    return rust_intrinsics(assembly)


def _operand_name(word: str) -> str:
    return word.replace("[", "").replace("]", "")


def _code(
    assembly: Assembly, dialect: int, named: Callable[[str], str], by_pointer: bool
) -> list[str]:
    def operand(place: str) -> str:
        array, _, index = place.removesuffix("]").partition("[")
        if index and by_pointer:
            address = assembly.assembler.addresses[dialect]
            return address.format(offset=_WORD_BYTES * int(index), base=named(array))
        return named(_operand_name(place))

    def text(step: Step) -> str:
        operands = {name: operand(place) for name, place in step.places.items()}
        return step.mnemonic.texts[dialect].format_map(operands)

    return ["; ".join(map(text, line)) for line in assembly.lines]


def _c_inline(assembly: Assembly) -> list[str]:
    operands, constraint = _Operands(assembly), assembly.constraint
    outputs = [f'[{name}] "+&r"({name})' for name in operands.carried]
    outputs += [f'[{name}] "=&r"({name})' for name in operands.fresh]
    inputs = [f'[{_operand_name(w)}] "{constraint}"({w})' for w in operands.words if constraint]
    # This tells the compiler what is read. A pointer to an array would lose its `const` in C11.
    extents = {} if constraint else operands.arrays
    for array in extents:
        inputs += [f'[{array}] "r"({array})', f'"m"(*(const struct all_{array} *){array})']
    for register, word in operands.fixed.items():
        inputs.append(
            f'[{_operand_name(word)}] "{assembly.assembler.constraints[register]}"({word})'
        )
    return [
        *(_EXTENT.format(array=array, length=length) for array, length in extents.items()),
        *(f"uint64_t {name} = {word};" for name, word in operands.carried.items()),
        *([f"uint64_t {', '.join(operands.fresh)};"] if operands.fresh else []),
        "__asm__(",
        *(f'    "{line}"' for line in _in_every_dialect(assembly)),
        *_operand_lines(outputs),
        *_operand_lines(inputs),
        '    : "cc");',
        *(f"out[{i}] = {name};" for i, name in enumerate(assembly.result)),
    ]


def _in_every_dialect(assembly: Assembly) -> list[str]:
    """The compiler takes one of `{first|second}`."""
    named = assembly.assembler.register.format
    texts = [
        "\\n\n".join(_code(assembly, dialect, named, not assembly.constraint)) + "\\n"
        for dialect in range(len(assembly.steps[0].mnemonic.texts))
    ]
    return ("{" + "\n|".join(texts) + "}" if len(texts) > 1 else texts[0]).splitlines()


def _operand_lines(operands: Sequence[str]) -> list[str]:
    groups = [", ".join(operands[i : i + 4]) for i in range(0, len(operands), 4)]
    return ("    : " + ",\n      ".join(groups)).splitlines()


def _rust_inline(assembly: Assembly) -> list[str]:
    operands = _Operands(assembly)
    ends = {name: f"out[{i}]" for i, name in enumerate(assembly.result)}
    by_pointer = bool(assembly.assembler.addresses)
    options = [*assembly.assembler.rust_options, "pure", "readonly" if by_pointer else "nomem"]
    pointers = [f"{array} = in(reg) {array}.as_ptr()" for array in operands.arrays]
    words = [f"{_operand_name(word)} = in(reg) {word}" for word in operands.words]
    arguments = [
        *(f'"{line}"' for line in _code(assembly, 0, "{{{}}}".format, by_pointer)),
        *(f"{r} = inout(reg) {word} => {ends.get(r, '_')}" for r, word in operands.carried.items()),
        *(f"{name} = out(reg) {ends.get(name, '_')}" for name in operands.fresh),
        *(pointers if by_pointer else words),
        *(f'in("{register}") {word}' for register, word in operands.fixed.items()),
        f"options({', '.join(options)}, nostack)",
    ]
    call = ["core::arch::asm!(", *indented(f"{argument}," for argument in arguments), ");"]
    return [f"let mut out = [0; {len(ends)}];", "unsafe {", *indented(call), "}", "out"]
