"""Builds generated code around `meter.c`, and measures its functions."""

import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from opgen.algebra.encoding import encode_element
from opgen.algebra.field import Element
from opgen.check.build import build
from opgen.check.layouts import Layouts
from opgen.check.outputs import Generated
from opgen.check.toolchains import Toolchain, c_side, machine_of
from opgen.errors import CheckError
from opgen.low import CpuPath

Samples = Sequence[Sequence[Any]]  # the arguments of each call, as `Layouts` takes them

_NO_FUNCTION = 0xFFFFFFFF


@dataclass(frozen=True)
class Reading:
    """The mean time over the samples, the deepest stack, and the first result of each call."""

    path: str
    seconds: float
    stack_bytes: int
    results: list[bytes]


class Meter:
    def __init__(self, code: Generated, path: CpuPath, toolchain: Toolchain, folder: Path) -> None:
        self.manifest = code.manifest
        abi = machine_of(c_side(toolchain, code.manifest.language)).abi
        self._program = build(
            code, path, toolchain, folder, caller=Path(__file__).with_suffix(".c")
        )
        self._layouts = Layouts(
            self.manifest, self._store, lambda _: self.manifest.subject.field.zero, abi
        )

    def read(self, name: str, samples: Samples, seconds: float = 0) -> Reading:
        """Times the function for about `seconds`, or else calls it just once on each sample."""
        signature, layouts = self.manifest.functions[name], self._layouts
        results = [bytes(layouts.size(of)) for of in signature.results]
        slots = [[*results, *map(layouts.pack, signature.parameters, given)] for given in samples]
        reading = self._run(name, list(self.manifest.functions).index(name), slots, seconds)
        return replace(reading, stack_bytes=max(reading.stack_bytes - self._idle.stack_bytes, 0))

    @property
    def path(self) -> str:
        """The name of the one that the compiler took."""
        return self._idle.path

    @cached_property
    def _idle(self) -> Reading:
        return self._run("nothing", _NO_FUNCTION, [[b"\0"]], 0)

    def _run(self, name: str, index: int, slots: list[list[bytes]], seconds: float) -> Reading:
        words = [index, round(seconds * 1e6), len(slots), len(slots[0]), *map(len, slots[0])]
        request = struct.pack(f"={len(words)}I", *words) + b"".join(map(b"".join, slots))
        reply = subprocess.run([self._program], input=request, capture_output=True)
        if reply.returncode:
            raise CheckError(f"`{name}` fails, with status {reply.returncode}", "run `opgen check`")
        path, figures, *results = reply.stdout.decode().splitlines()
        nanoseconds, stack = map(float, figures.split())
        return Reading(path, nanoseconds / 1e9, int(stack), list(map(bytes.fromhex, results)))

    def _store(self, x: Element) -> bytes:
        return self.read("fe_from_bytes", [[encode_element(x)]]).results[0]
