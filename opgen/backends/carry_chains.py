"""Prints a list of assembly instructions as their intrinsics, for compilers that get no assembly.

Compilers keep a carry in its flag only if nothing comes between the steps that pass it on. So each
word gets a variable of its own, and the steps are put in an order that keeps each chain together.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from opgen.backends.layout import WIDTH, filled, indented
from opgen.low.targets.assembly import Assembly
from opgen.low.targets.instructions import IntrinsicCall


@dataclass(frozen=True)
class _Value:
    """What the step with this index leaves in a place."""

    step: int
    place: str


@dataclass(frozen=True)
class _Spelling:
    result: str  # of the word with an index
    temporary: str
    pointer: str
    binding: str  # before an assignment to a flag
    discarding: str  # before a call whose flag is not read


# gcc would keep arrays in memory.
_C = _Spelling("r{}", "t{}", "&", "", "(void)")
_RUST = _Spelling("out[{}]", "t[{}]", "&mut ", "let ", "")


class _Dataflow:
    """An operand is a `_Value`, a parameter's word, or "0"."""

    def __init__(self, assembly: Assembly) -> None:
        self.flags = assembly.assembler.flags
        self.calls: dict[int, IntrinsicCall] = {}
        self.arguments: dict[int, list[_Value | str]] = {}
        self.outputs: dict[int, list[_Value]] = {}  # the one that is returned comes first
        state: dict[str, _Value | str] = dict(assembly.start)
        for index, step in enumerate(assembly.steps):
            if (call := step.mnemonic.intrinsic) is None:
                state |= dict.fromkeys(step.writes, "0")
                continue
            places = [step.places.get(name, name) for name in call.takes]
            self.calls[index], self.arguments[index] = call, [state.get(p, p) for p in places]
            self.outputs[index] = [_Value(index, step.places.get(n, n)) for n in call.gives]
            state |= {value.place: value for value in self.outputs[index]}
        self.result = [state[register] for register in assembly.result]
        self.read = {x for arguments in self.arguments.values() for x in arguments}
        values = (value for outputs in self.outputs.values() for value in outputs)
        self.temporaries = [v for v in values if v.place not in self.flags and v not in self.result]
        self.carries = [flag for flag in self.flags if flag in map(_place, self.read)]

    def order(self) -> list[int]:
        """Each chain after those whose words it needs, unless two need each other's."""
        chain_of: dict[int, int] = {}  # each step to the first of its chain
        needs: TopologicalSorter[int] = TopologicalSorter()
        for index, arguments in self.arguments.items():
            values = [x for x in arguments if isinstance(x, _Value)]
            chain = next((chain_of[v.step] for v in values if v.place in self.flags), index)
            chain_of[index] = chain
            needs.add(chain, *(chain_of[v.step] for v in values if chain_of[v.step] != chain))
        try:
            chains = list(needs.static_order())
        except CycleError:
            return list(chain_of)
        return sorted(chain_of, key=lambda index: chains.index(chain_of[index]))

    def statements(self, spelling: _Spelling) -> Iterator[str]:
        def name(operand: _Value | str) -> str:
            if isinstance(operand, str):
                return operand
            if operand.place in self.flags:
                return operand.place.lower()
            if operand in self.result:
                return spelling.result.format(self.result.index(operand))
            return spelling.temporary.format(self.temporaries.index(operand))

        for index in self.order():
            returned, *others = self.outputs[index]
            arguments = list(map(name, self.arguments[index]))
            arguments += [spelling.pointer + name(value) for value in others]
            left = f"{name(returned)} = "
            if returned.place in self.flags:
                left = spelling.binding + left if returned in self.read else spelling.discarding
            yield f"{left}{self.calls[index].name}({', '.join(arguments)});"
        for i, word in enumerate(self.result):
            if isinstance(word, str):
                yield f"{spelling.result.format(i)} = {word};"


def _place(operand: _Value | str) -> str:
    return operand.place if isinstance(operand, _Value) else ""


def c_intrinsics(assembly: Assembly) -> list[str]:
    flow, types = _Dataflow(assembly), assembly.assembler.c_types
    results = [_C.result.format(i) for i in range(len(flow.result))]
    words = [*results, *map(_C.temporary.format, range(len(flow.temporaries)))]
    carries = ", ".join(flow.carries).lower()
    copies = filled([f"out[{i}] = {word}" for i, word in enumerate(results)], WIDTH - 4)
    return [
        *(f"{types['word']} {line[:-1]};" for line in filled(words, WIDTH - 24)),
        *([f"{types['flag']} {carries};"] if carries else []),
        *flow.statements(_C),
        *(line.replace(",", ";") for line in copies),
    ]


def rust_intrinsics(assembly: Assembly) -> list[str]:
    flow = _Dataflow(assembly)
    arrays = {"out": len(flow.result), "t": len(flow.temporaries)}
    return [
        *(f"let mut {name} = [0; {n}];" for name, n in arrays.items() if n),
        "#[allow(unused_unsafe)]",
        "unsafe {",
        *indented(flow.statements(_RUST)),
        "}",
        "out",
    ]
