"""Calls the functions of compiled code from Python.

with Driver(generated.manifest, build(generated, path, toolchain, folder)) as code:
    product = code.call("mul_bytes", scalar, point)
"""

import struct
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opgen.algebra.encoding import encode_element
from opgen.algebra.field import Element
from opgen.check.build import build
from opgen.check.layouts import HOST, Abi, Layouts
from opgen.check.outputs import Generated
from opgen.check.process import Process
from opgen.check.toolchains import TEMPLATES, Toolchain, c_side, machine_of
from opgen.codegen.manifest import OPEN, Manifest
from opgen.errors import CheckError
from opgen.low import CpuPath, Failure

# These are main.c's.
_CANARIES = {"branch": 0xFFFFFFFE, "address": 0xFFFFFFFF}
_NO_FUNCTION = 0xFFFFFFFD
_PATH_BYTES = 64

_BATCH_NANOSECONDS = 200_000
_JUNK = b"\xa5"
_STATUSES = [None, *Failure]


class OtherPath(CheckError):
    """The compiler built another path than it was asked for."""


@dataclass(frozen=True)
class Reply:
    """Of one or more calls. Each of `results` has those of all the calls, one after another."""

    failures: list[Failure | None]
    results: list[bytes]
    nanoseconds: int
    leaks: int  # Valgrind's errors during the calls

    @property
    def failure(self) -> Failure | None:
        return self.failures[0]


@dataclass(frozen=True)
class _Job:
    function: int
    outputs: Sequence[bytes]
    arguments: Sequence[bytes]
    public: Collection[int]
    aliases: Mapping[int, int]
    repetitions: int
    calls: int


class Driver:
    """`wrapper` goes before the program on its command line. A crash raises CheckError.

    `path` is the name of the path that the program says it is, or `dispatch` and that name.
    """

    def __init__(
        self, manifest: Manifest, program: Path, wrapper: Sequence[str] = (), abi: Abi = HOST
    ) -> None:
        self.manifest, self.program, self.abi = manifest, program, abi
        self.layouts = Layouts(manifest, self._store, self._fetch, abi)
        self._order = "<" if abi.byte_order == "little" else ">"
        self._process = Process([*wrapper, program])
        try:
            greeting = self._process.exchange("main", b"", _PATH_BYTES)
        except BaseException:
            self._process.close()
            raise
        self.path = greeting.rstrip(b"\0").decode(errors="replace")

    def __enter__(self) -> "Driver":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.close()

    def news(self) -> str:
        """What the program and its wrapper have written to standard error since the last time."""
        return self._process.news()

    def call(self, name: str, *arguments: Any) -> Any:
        """The result, a tuple of several, or a `Failure`. See `Layouts` for the values."""
        return self.decoded(name, self.run(name, self.packed(name, arguments)))

    def packed(self, name: str, arguments: Sequence[Any]) -> list[bytes]:
        parameters = self.manifest.callables[name].parameters
        return [self.layouts.pack(of, x) for of, x in zip(parameters, arguments, strict=True)]

    def decoded(self, name: str, reply: Reply) -> Any:
        if reply.failure:
            return reply.failure
        types = self.manifest.callables[name].results
        values = tuple(map(self.layouts.unpack, types, reply.results))
        return values[0] if len(values) == 1 else values

    def time(self, name: str, *arguments: Any, seconds: float = 0.05) -> float:
        """Seconds for one call: the least of many short batches."""
        packed = self.packed(name, arguments)
        best = spent = max(self.run(name, packed).nanoseconds, 1.0)
        while spent < seconds * 1e9:
            repetitions = int(_BATCH_NANOSECONDS / best) + 1
            taken = max(self.run(name, packed, repetitions=repetitions).nanoseconds, 1)
            best, spent = min(best, taken / repetitions), spent + taken
        return best / 1e9

    def run(
        self,
        name: str,
        arguments: Sequence[bytes],
        aliases: Mapping[int, int] | None = None,
        repetitions: int = 1,
        calls: int = 1,
    ) -> Reply:
        """Results and then arguments are numbered slots; `aliases` puts some in others' buffers.

        For several `calls`, each argument has those of all, one after another.
        """
        signature = self.manifest.callables[name]
        is_batch = any(of[-1] == OPEN for of in signature.results)
        items = self.layouts.unpack("size", arguments[-1]) if is_batch else calls
        outputs = [_JUNK * items * self.layouts.size(of) for of in signature.results]
        index = list(self.manifest.callables).index(name)
        job = _Job(index, outputs, arguments, signature.public, aliases or {}, repetitions, calls)
        reply = self._send(name, job)
        must_zero = self.manifest.language == "c" and not is_batch
        for call, failure in enumerate(reply.failures if must_zero else ()):
            if failure and any(any(piece(result, call, calls)) for result in reply.results):
                raise CheckError(f"`{name}` failed without zeroing its result")
        return reply

    def canary(self, kind: str, secret: int = 1) -> Reply:
        """Calls a function that lets its secret argument decide a "branch" or an "address"."""
        return self._send("the canary", _Job(_CANARIES[kind], [], [bytes([secret])], (), {}, 1, 1))

    def idle(self) -> Reply:
        return self._send("nothing", _Job(_NO_FUNCTION, [], [], (), {}, 1, 1))

    def _send(self, name: str, job: _Job) -> Reply:
        count, contents = len(job.outputs), [*job.outputs, *job.arguments]
        owners = [job.aliases.get(slot, slot) for slot in range(len(contents))]
        buffers = {slot: contents[slot] for slot, owner in enumerate(owners) if owner == slot}
        for owner, content in zip(owners, contents, strict=True):
            buffers[owner] = buffers[owner].ljust(len(content), _JUNK)
        head = (job.function, job.repetitions, job.calls, len(contents))
        request = struct.pack(f"{self._order}4I", *head)
        for slot, owner in enumerate(owners):
            is_secret = slot >= count and slot - count not in job.public
            share = len(buffers[owner]) // job.calls
            request += struct.pack(f"{self._order}3I", owner, share, is_secret)
            request += buffers.get(slot, b"")
        position = 16 + job.calls
        reply = self._process.exchange(name, request, position + sum(map(len, buffers.values())))
        nanoseconds, leaks = struct.unpack_from(f"{self._order}2Q", reply)
        statuses = reply[16:position]
        for slot, before in buffers.items():
            buffers[slot] = reply[position : position + len(before)]
            position += len(before)
            if slot not in owners[:count] and buffers[slot] != before:
                raise CheckError(f"`{name}` wrote to an argument")
        if max(statuses) > len(Failure):
            raise CheckError(f"`{name}` returned an unknown status")
        results = [buffers[owners[slot]][: len(contents[slot])] for slot in range(count)]
        return Reply([_STATUSES[status] for status in statuses], results, nanoseconds, leaks)

    def _store(self, x: Element) -> bytes:
        reply = self.run("fe_from_bytes", [encode_element(x)])
        if reply.failure:
            raise CheckError(f"`fe_from_bytes` refuses {x!r}")
        return reply.results[0]

    def _fetch(self, data: bytes) -> Element:
        field = self.manifest.subject.field
        value = int.from_bytes(self.run("fe_to_bytes", [data]).results[0], "big")
        if value >= field.size:
            raise CheckError(f"`fe_to_bytes` gives {value:#x}, which is no element")
        return field(value)


def piece(data: bytes, index: int, count: int) -> bytes:
    length = len(data) // count
    return data[index * length : (index + 1) * length]


@contextmanager
def started(
    generated: Generated,
    path: CpuPath,
    toolchain: Toolchain,
    lacking: Collection[str] = (),
    valgrind: Sequence[str] = (),
    long_moves: bool = False,
    caller: Path = TEMPLATES / "main.c",
) -> Iterator[Driver]:
    """Builds the path, and runs it under the toolchain's emulator or under a Valgrind command."""
    manifest = generated.manifest
    abi = machine_of(c_side(toolchain, manifest.language)).abi
    with tempfile.TemporaryDirectory(prefix="opgen-") as folder:
        program = build(
            generated,
            path,
            toolchain,
            Path(folder),
            valgrind=bool(valgrind),
            caller=caller,
            long_moves=long_moves,
            lacking=lacking,
        )
        with Driver(manifest, program, valgrind or toolchain.emulator, abi) as code:
            if code.path.partition(" ")[0] != path.name:
                raise OtherPath(f"this compiler builds the {code.path} path in its place")
            yield code
