"""A whole kernel as one run of assembly, written on as many registers as it likes.

The allocator is not trusted: a block's meaning is that of the instructions that it ends with.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from math import inf

from opgen.low.targets.assembly import Assembly, Step, assemble
from opgen.low.targets.instructions import Assembler
from opgen.low.types import Array, Type, u64

SCRATCH = "scratch"  # the array that holds what registers cannot
CONSTANTS = "constants"  # the last parameter

_REGISTERS = 13  # 16, less the pointers to the stack, to the frame and to a realigned frame
_IMMEDIATES = range(-(2**31), 2**31)


@dataclass(frozen=True, eq=False, kw_only=True)
class Block(Assembly):
    """It has no intrinsics. Once an array has been read, its pointer's register may hold a word."""

    @property
    def scratch(self) -> int:
        """Its words in memory."""
        return len({x for step in self.steps for x in step.writes if x.startswith(SCRATCH)})


class Draft:
    """Instructions on virtual registers. An operand named `source` may be in memory."""

    def __init__(self, assembler: Assembler, **parameters: Type) -> None:
        self.assembler, self.parameters = assembler, parameters
        self.lines: list[list[Step]] = [[]]
        self.constants: list[int] = []
        self._numbers = count()

    def words(self, parameter: str) -> list[str]:
        of = self.parameters[parameter]
        assert isinstance(of, Array)
        return [f"{parameter}[{i}]" for i in range(of.length)]

    def fresh(self) -> str:
        return f"%{next(self._numbers)}"

    def stored(self, word: int) -> str:
        if word not in self.constants:
            self.constants.append(word)
        return f"{CONSTANTS}[{self.constants.index(word)}]"

    def known(self, word: int) -> str:
        """An immediate, if the word fits one."""
        signed = word - (word >> 63 << 64)
        return f"${signed}" if signed in _IMMEDIATES else self.stored(word)

    def do(self, name: str, *places: str) -> str:
        """Gives the last operand."""
        mnemonic = self.assembler.mnemonics[name]
        self.lines[-1].append(Step(mnemonic, dict(zip(mnemonic.operands, places, strict=True))))
        return places[-1]

    def copy(self, place: str) -> str:
        return self.do("mov", place, self.fresh())

    def own(self, place: str) -> str:
        """A register that may be changed."""
        return place if place.startswith("%") else self.copy(place)

    def new_line(self) -> None:
        if self.lines[-1]:
            self.lines.append([])

    def finished(self, name: str, doc: str, result: Sequence[str]) -> Block:
        parameters = dict(self.parameters)
        if self.constants:
            parameters[CONSTANTS] = u64[len(self.constants)]
        result = [self.own(place) for place in result]
        allocation = _Allocation(self, parameters, result, reserved=0)
        if allocation.slots:
            allocation = _Allocation(self, parameters, result, reserved=1)
        code = "\n".join("; ".join(line) for line in allocation.lines if line)
        declared = tuple(parameters.items())
        return block_of(self.assembler, name, declared, code, " ".join(allocation.result), doc)


def block_of(
    assembler: Assembler,
    name: str,
    parameters: Iterable[tuple[str, Type]],
    code: str,
    result: str,
    doc: str = "",
) -> Block:
    table = {"code": code, "start": {}, "result": result, "doc": doc}
    return Block(**vars(assemble(assembler, name, dict(parameters), table)))


class _Allocation:
    """When no register is free, the word that is needed last goes to memory (Belady's rule)."""

    def __init__(
        self, draft: Draft, parameters: Mapping[str, Type], result: Sequence[str], reserved: int
    ) -> None:
        steps = [step for line in draft.lines for step in line]
        self._reads: dict[str, list[int]] = defaultdict(list)
        for time, places in enumerate([*(step.reads for step in steps), result]):
            for place in places:
                self._reads[place.partition("[")[0]].append(time)
        fixed = [name for name in draft.assembler.constraints if name in self._reads]
        self._free = [f"r{i}" for i in range(_REGISTERS - reserved - len(parameters) - len(fixed))]
        self._held = {name: name for name in parameters}
        self._saved: dict[str, str] = {}
        self.slots: list[str] = []
        self.lines: list[list[str]] = []
        self._time = 0
        for line in draft.lines:
            self.lines.append([])
            for step in line:
                self._place(step)
        self._release(result)
        self.result = [self._loaded(word, result) for word in result]

    def _next_read(self, word: str) -> float:
        times = self._reads[word]
        return [*times, inf][bisect_left(times, self._time)]

    def _release(self, kept: Sequence[str] = ()) -> None:
        for word in [x for x in self._held if self._next_read(x) == inf and x not in kept]:
            self._free.insert(0, self._held.pop(word))
        self._saved = {x: slot for x, slot in self._saved.items() if self._next_read(x) < inf}

    def _register(self, word: str, kept: Sequence[str]) -> str:
        if not self._free:
            words = (x for x in self._held if x.startswith("%") and x not in kept)
            evicted = max(words, key=self._next_read)
            if evicted not in self._saved:
                self._saved[evicted] = self._slot()
                self.lines[-1].append(f"mov {self._held[evicted]}, {self._saved[evicted]}")
            self._free.append(self._held.pop(evicted))
        self._held[word] = self._free.pop()
        return self._held[word]

    def _slot(self) -> str:
        if len(self._saved) == len(self.slots):
            self.slots.append(f"{SCRATCH}[{len(self.slots)}]")
        return next(slot for slot in self.slots if slot not in self._saved.values())

    def _loaded(self, word: str, kept: Sequence[str]) -> str:
        if word not in self._held:
            register = self._register(word, kept)
            self.lines[-1].append(f"mov {self._saved[word]}, {register}")
        return self._held[word]

    def _place(self, step: Step) -> None:
        places, own = dict(step.places), list(step.places.values())
        virtual = {name: word for name, word in places.items() if word.startswith("%")}
        for name in (name for name in step.mnemonic.reads if name in virtual):
            word = virtual[name]
            stays = name == "source" and word not in self._held
            places[name] = self._saved[word] if stays else self._loaded(word, own)
        self._time += 1
        written = [name for name in step.mnemonic.writes if name in virtual]
        for name in (name for name in written if name not in step.mnemonic.reads):
            # A word that this instruction reads for the last time may give its register.
            if not self._free:
                self._release([*step.writes, *(x.partition("[")[0] for x in own if "[" in x)])
            places[name] = self._register(virtual[name], own)
        for name in written:
            self._saved.pop(virtual[name], None)
        self.lines[-1].append(f"{step.mnemonic.name} {', '.join(places.values())}")
        self._release()
