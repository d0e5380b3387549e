"""Prints a list of instructions as inline assembly in C and Rust."""

from collections.abc import Callable, Sequence

from opgen.backends.layout import indented
from opgen.low import Array
from opgen.low.targets.assembly import Assembly, Step

# Without optimisation, compilers run out of registers.
_OPTIMISING = "defined(__GNUC__) && defined(__OPTIMIZE__)"
_WORD_BYTES = 8


class _Operands:
    """The registers and memory of a sequence, by the way in which the compiler supplies them."""

    def __init__(self, assembly: Assembly) -> None:
        assembler, start = assembly.assembler, assembly.start
        self.fixed = {name: word for name, word in start.items() if name in assembler.constraints}
        self.carried = {name: word for name, word in start.items() if name not in self.fixed}
        places = dict.fromkeys(place for step in assembly.steps for place in step.places.values())
        self.words = [place for place in places if "[" in place]
        self.fresh = [place for place in places if place not in start and place not in self.words]
        self.arrays = {
            parameter.name: parameter.type.length
            for parameter in assembly.parameters
            if isinstance(parameter.type, Array)
            and any(word.startswith(f"{parameter.name}[") for word in self.words)
        }


def c_assembly(assembly: Assembly) -> list[str]:
    intrinsics = assembly.bodies["c"].splitlines()
    if "gcc" not in assembly.compilers:
        return intrinsics
    test = _OPTIMISING + ("" if "clang" in assembly.compilers else " && !defined(__clang__)")
    return [f"#if {test}", *_c_inline(assembly), "#else", *intrinsics, "#endif"]


def rust_assembly(assembly: Assembly) -> list[str]:
    if "rustc" in assembly.compilers:
        return _rust_inline(assembly)
    return assembly.bodies["rust"].splitlines()


def _operand_name(word: str) -> str:
    return word.replace("[", "").replace("]", "")


def _code(assembly: Assembly, named: Callable[[str], str], by_pointer: bool) -> list[str]:
    def operand(place: str) -> str:
        array, _, index = place.removesuffix("]").partition("[")
        if index and by_pointer:
            address = assembly.assembler.addresses[0]
            return address.format(offset=_WORD_BYTES * int(index), base=named(array))
        return named(_operand_name(place))

    def text(step: Step) -> str:
        return step.mnemonic.texts[0].format_map({k: operand(p) for k, p in step.places.items()})

    return ["; ".join(map(text, line)) for line in assembly.lines]


def _c_inline(assembly: Assembly) -> list[str]:
    operands, constraint = _Operands(assembly), assembly.constraint
    outputs = [f'[{name}] "+&r"({name})' for name in operands.carried]
    outputs += [f'[{name}] "=&r"({name})' for name in operands.fresh]
    inputs = [f'[{_operand_name(w)}] "{constraint}"({w})' for w in operands.words if constraint]
    for array, length in () if constraint else operands.arrays.items():
        inputs += [f'[{array}] "r"({array})', f'[read] "m"(*(const uint64_t (*)[{length}]){array})']
    for register, word in operands.fixed.items():
        inputs.append(
            f'[{_operand_name(word)}] "{assembly.assembler.constraints[register]}"({word})'
        )
    return [
        *(f"uint64_t {name} = {word};" for name, word in operands.carried.items()),
        *([f"uint64_t {', '.join(operands.fresh)};"] if operands.fresh else []),
        "__asm__(",
        *(f'    "{line}\\n"' for line in _code(assembly, "%[{}]".format, not constraint)),
        *_operand_lines(outputs),
        *_operand_lines(inputs),
        '    : "cc");',
        *(f"out[{i}] = {name};" for i, name in enumerate(assembly.result)),
    ]


def _operand_lines(operands: Sequence[str]) -> list[str]:
    groups = [", ".join(operands[i : i + 4]) for i in range(0, len(operands), 4)]
    return ("    : " + ",\n      ".join(groups)).splitlines()


def _rust_inline(assembly: Assembly) -> list[str]:
    operands = _Operands(assembly)
    ends = {name: f"out[{i}]" for i, name in enumerate(assembly.result)}
    options = [*assembly.assembler.rust_options, "pure", "readonly", "nostack"]
    arguments = [
        *(f'"{line}"' for line in _code(assembly, "{{{}}}".format, by_pointer=True)),
        *(f"{r} = inout(reg) {word} => {ends.get(r, '_')}" for r, word in operands.carried.items()),
        *(f"{name} = out(reg) {ends.get(name, '_')}" for name in operands.fresh),
        *(f"{array} = in(reg) {array}.as_ptr()" for array in operands.arrays),
        *(f'in("{register}") {word}' for register, word in operands.fixed.items()),
        f"options({', '.join(options)})",
    ]
    call = ["core::arch::asm!(", *indented(f"{argument}," for argument in arguments), ");"]
    return [f"let mut out = [0; {len(ends)}];", "unsafe {", *indented(call), "}", "out"]
