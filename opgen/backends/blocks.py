"""Prints a whole kernel in assembly, the same for gcc, clang and rustc."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from opgen.backends.layout import WIDTH, filled, indented
from opgen.errors import InputError
from opgen.low import Array, Unit, u64
from opgen.low.linker import Definition
from opgen.low.targets.assembly import Step
from opgen.low.targets.blocks import SCRATCH, Block, block_of
from opgen.low.targets.instructions import Assembler
from opgen.low.tree import Function, Inlining

_WORD_BYTES = 8
_DEFINITION = (
    r"(?s)(?:void|fn) (\w+_block)\(([^()]*)\)(?!;)[^()]*?\{\n(.*?)\n(?: {4})?\}\n(?! +out)"
)


class _Registers:
    def __init__(self, block: Block) -> None:
        places = dict.fromkeys(x for step in block.steps for x in step.places.values())
        self.given = {x.name: isinstance(x.type, Array) for x in block.parameters}
        self.changed = [x for x in self.given if any(x in step.writes for step in block.steps)]
        self.fixed = [x for x in block.assembler.constraints if x in places]
        named = (x for x in places if x.isidentifier())
        self.fresh = sorted(x for x in named if x not in (*self.given, *self.fixed))
        self.scratch = block.scratch
        if self.scratch:
            self.given[SCRATCH] = True


def _lines(block: Block, dialect: int, named: Callable[[str], str]) -> list[str]:
    assembler = block.assembler

    def operand(place: str) -> str:
        array, _, index = place.removesuffix("]").partition("[")
        if index:
            address = assembler.addresses[dialect]
            return address.format(offset=_WORD_BYTES * int(index), base=named(array))
        return assembler.immediates[dialect].format(place[1:]) if place[0] == "$" else named(place)

    def text(step: Step) -> str:
        operands = {name: operand(place) for name, place in step.places.items()}
        return step.mnemonic.texts[dialect].format_map(operands)

    groups = (line[i : i + 3] for line in block.lines for i in range(0, len(line), 3))
    return ["; ".join(map(text, group)) for group in groups]


def holds_block(definition: Definition, unit: Unit) -> bool:
    """Itself, or in a function that is always inlined into it."""
    return any(
        isinstance(used, Block)
        or (
            isinstance(used, Function)
            and used.inlining is Inlining.ALWAYS
            and holds_block(used, unit)
        )
        for used in unit.uses[definition]
    )


def blocks_in(source: str, assembler: Assembler, prefix: str = "") -> Iterator[Block]:
    """Reads them back from C or Rust, so that their meanings can stand in for them."""
    # `sbb r, r` is a mask, which does not read r, before it is a difference.
    mnemonics = sorted(assembler.mnemonics.items(), key=lambda item: len(item[1].operands))

    def instruction(text: str) -> str:
        text = re.sub(r"%\[(\w+)\]|\{(\w+)\}|%(\w+)", lambda x: x[x.lastindex or 0], text)
        text = re.sub(r"(\d+)\((\w+)\)", lambda x: f"{x[2]}[{int(x[1]) // _WORD_BYTES}]", text)
        operands = text.partition(" ")[2].split(", ")
        for name, mnemonic in mnemonics:
            places = operands[-len(mnemonic.operands) :]
            named = defaultdict(str, zip(mnemonic.operands, places, strict=False))
            if mnemonic.texts[0].format_map(named) == text:
                return f"{name} {', '.join(places)}"
        raise InputError(f"the instruction `{text}` has no meaning")

    for name, head, body in re.findall(_DEFINITION, source):
        declared = re.findall(r"uint64_t (\w+)(?:\[(\d+)\])?|(\w+): (?:&\[u64; (\d+))?", head)
        lengths = {c or rust: n or m for c, n, rust, m in declared if c != "out"}
        parameters = [(x, u64[int(n)] if n else u64) for x, n in lengths.items()]
        lines = re.findall(r'^ *"\{?([a-z].*?)(?:\\n)?",?$', body.partition('"|')[0], re.MULTILINE)
        code = "\n".join("; ".join(map(instruction, line.split("; "))) for line in lines)
        ends = {int(i): x for i, x in re.findall(r"out\[(\d+)\] = (?:in_)?(\w+);", body)}
        ends |= {int(i): x for x, i in re.findall(r"(\w+) = \w+\(reg\).* out\[(\d+)\]", body)}
        result = " ".join(ends[i] for i in range(len(ends)))
        yield block_of(assembler, name.removeprefix(prefix), parameters, code, result)


def c_block(block: Block) -> list[str]:
    registers, letters = _Registers(block), block.assembler.constraints

    def value(name: str) -> str:
        return f"(uintptr_t){name}" if registers.given[name] else name

    def variable(name: str) -> str:
        return f"in_{name}" if name in registers.changed else name

    outputs = [f'[{x}] "+&r"({variable(x)})' for x in registers.changed]
    outputs += [f'[{x}] "=&{letters.get(x, "r")}"({x})' for x in registers.fresh + registers.fixed]
    inputs = [f'[{x}] "r"({x})' for x in registers.given if x not in registers.changed]
    dialects = range(len(block.assembler.addresses))
    texts = ("\\n\n".join(_lines(block, i, "%[{}]".format)) + "\\n" for i in dialects)
    return [
        *([f"uint64_t {SCRATCH}[{registers.scratch}];"] if registers.scratch else []),
        *(f"uint64_t {variable(x)} = {value(x)};" for x in registers.changed),
        f"uint64_t {', '.join(registers.fresh + registers.fixed)};",
        "__asm__(",
        *(f'    "{line}"' for line in ("{" + "\n|".join(texts) + "}").splitlines()),
        *_operands(outputs),
        *_operands(inputs),
        '    : "cc", "memory");',
        *(f"out[{i}] = {variable(x)};" for i, x in enumerate(block.result)),
    ]


def _operands(operands: list[str]) -> list[str]:
    return ("    : " + "\n      ".join(filled(operands, WIDTH - 12))).removesuffix(",").splitlines()


def rust_block(block: Block) -> list[str]:
    registers = _Registers(block)
    ends = {name: f"out[{i}]" for i, name in enumerate(block.result)}

    def named(name: str) -> str:
        return f"%{name}" if name in registers.fixed else f"{{{name}}}"

    def given(name: str) -> str:
        pointer = ".as_mut_ptr()" if name == SCRATCH else ".as_ptr()"
        value = name + pointer * registers.given[name]
        if name not in registers.changed:
            return f"{name} = in(reg) {value}"
        value += " as u64" * registers.given[name]
        return f"{name} = inout(reg) {value} => {ends.get(name, '_')}"

    options = [*block.assembler.rust_options, "nostack"]
    arguments = [
        *(f'"{line}"' for line in _lines(block, 0, named)),
        *map(given, registers.given),
        *(f"{name} = out(reg) {ends.get(name, '_')}" for name in registers.fresh),
        *(f'out("{name}") _' for name in registers.fixed),
        f"options({', '.join(options + ['pure', 'readonly'] * (not registers.scratch))})",
    ]
    scratch = f"let mut {SCRATCH} = core::mem::MaybeUninit::<[u64; {registers.scratch}]>::uninit();"
    call = ["core::arch::asm!(", *indented(f"{argument}," for argument in arguments), ");"]
    start = [f"let mut out = [0; {len(ends)}];", *[scratch] * bool(registers.scratch)]
    return [*start, "unsafe {", *indented(call), "}", "out"]
