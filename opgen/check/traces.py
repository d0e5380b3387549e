"""Compares what a build does on different secrets: each instruction, and each address it touches.

A *tracer* is a command that goes before a traced build of `main.c` on its command line. Before
each call that program writes to file -2, giving the address of a flag on its stack and, in place
of a length, that of `opgen_path`. It then stores 1 in the flag, makes the call, and stores 0. The
tracer prints `opgen trace` and the numbers of a `Trace` on standard error.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from opgen.check.binaries import function_at
from opgen.check.driver import Driver
from opgen.codegen.files import constants_of
from opgen.codegen.manifest import Manifest
from opgen.errors import CheckError

Arguments = Sequence[bytes]

BUDGET = 40_000_000  # instructions for each function, beyond the fewest calls
_FEWEST_CALLS = 4
_CANARIES = {"branch": "branches", "address": "addresses"}
_LINE = re.compile(r"^opgen trace (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Trace:
    """`branches` and `addresses` are digests of the whole sequences.

    `place` is where the call first departed from the one before, counted from `opgen_path`, or 0.
    """

    instructions: int
    branches: int
    addresses: int
    stack_bytes: int = field(compare=False)
    place: int = field(compare=False)


@dataclass(frozen=True)
class Comparison:
    """`leaks` explains each function whose traces differ, and `calls` counts those of the rest."""

    leaks: dict[str, str]
    calls: dict[str, int]


class Tracer:
    """`code` runs under a tracer. Raises CheckError if there is no trace."""

    def __init__(self, code: Driver, budget: int = BUDGET, fewest: int = _FEWEST_CALLS) -> None:
        self.code, self._budget, self._fewest = code, budget, fewest

    def trace(self, name: str, arguments: Arguments) -> Trace:
        if failure := self.code.run(name, arguments).failure:
            raise CheckError(f"`{name}` fails with {failure.name}", "run `opgen check`")
        return self._last()

    def cost(self, name: str, arguments: Arguments) -> Trace:
        """Less the instructions and the stack of a call of nothing."""
        trace = self.trace(name, arguments)
        stack = max(trace.stack_bytes - self._idle.stack_bytes, 0)
        instructions = trace.instructions - self._idle.instructions
        return replace(trace, instructions=instructions, stack_bytes=stack)

    def compare(self, calls: Mapping[str, Iterable[Arguments]]) -> Comparison:
        """Each function's calls all succeed. Raises CheckError if a leak would not have shown."""
        comparison, budget = Comparison({}, {}), self._budget
        for name, given in calls.items():
            count = 0
            for index, alike in enumerate(_alike(self.code.manifest, name, given)):
                # The first group is the typical one; the others have neutral points.
                done, leak = self._first_leak(name, alike, budget // 4 if index else budget)
                count += done
                if leak:
                    comparison.leaks[name] = leak
                    break
            if count and name not in comparison.leaks:
                comparison.calls[name] = count
        for kind, digest in () if comparison.leaks else _CANARIES.items():
            if len({getattr(self._canary(kind, secret), digest) for secret in (1, 2)}) == 1:
                raise CheckError(f"the traces missed a planted leak of a secret through its {kind}")
        return comparison

    def _first_leak(self, name: str, alike: Sequence[Arguments], budget: int) -> tuple[int, str]:
        """The number of calls that were compared, and what shows a leak."""
        usual = self.trace(name, alike[0])
        most = max(self._fewest, budget // max(usual.instructions, 1))
        for arguments in alike[1:most]:
            if self.trace(name, arguments) == usual:
                continue
            # A first call may do more, as when it finds out what the CPU has.
            usual, other = self.trace(name, alike[0]), self.trace(name, arguments)
            if other != usual:
                return 0, self._explained((alike[0], usual), (arguments, other))
        return len(alike[:most]), ""

    def _explained(self, *calls: tuple[Arguments, Trace]) -> str:
        (_, first), (_, second) = calls
        kind = "addresses" if first.branches == second.branches else "branches"
        symbol = second.place and function_at(self.code.program, "opgen_path", second.place)
        lines = [f"the {kind} differ" + (f", first in `{symbol}`" if symbol else "")]
        for arguments, trace in calls:
            shown = ", ".join(x[:32].hex() + "..." * (len(x) > 32) for x in arguments)
            lines.append(f"  {trace.instructions - self._idle.instructions} instructions: {shown}")
        return "\n".join(lines)

    def _canary(self, kind: str, secret: int) -> Trace:
        self.code.canary(kind, secret)
        return self._last()

    @cached_property
    def _idle(self) -> Trace:
        self.code.idle()
        return self._last()

    def _last(self) -> Trace:
        lines = _LINE.findall(self.code.news())
        if not lines:
            remedy = "traces need QEMU in user mode, built with plugins"
            raise CheckError("the emulator gives no trace", remedy)
        return Trace(*map(int, lines[-1].split()))


def _alike(manifest: Manifest, name: str, calls: Iterable[Arguments]) -> Iterator[list[Arguments]]:
    """Groups of calls that differ in secrets alone. Whether an encoding is neutral is no secret."""
    signature, groups = manifest.functions[name], defaultdict(list)
    encoding = "COMPRESSED_BYTES" if name.startswith("decompress") else "POINT_BYTES"
    length, _ = constants_of(manifest.subject, manifest.functions).get(encoding, (0, ""))
    for arguments in calls:
        known = tuple(
            data if i in signature.public else of == ["u8", length] and not any(data)
            for i, (of, data) in enumerate(zip(signature.parameters, arguments, strict=True))
        )
        groups[known].append(arguments)
    return (group for group in groups.values() if len(group) > 1)
