"""Calls the functions of compiled code from Python.

with Driver(generated.manifest, build(generated, path, toolchain, folder)) as code:
    product = code.call("mul_bytes", scalar, point)
"""

import select
import struct
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opgen.algebra.encoding import encode_element
from opgen.algebra.field import Element
from opgen.check.layouts import Layouts
from opgen.codegen.manifest import Manifest
from opgen.errors import CheckError
from opgen.low import Failure

_PATIENCE_SECONDS = 300
_BATCH_NANOSECONDS = 200_000
_JUNK = b"\xa5"


@dataclass(frozen=True)
class Reply:
    failure: Failure | None
    results: list[bytes]
    nanoseconds: int
    leaks: int  # Valgrind's errors during the call


class Driver:
    """`wrapper` goes before the program on its command line. A crash raises CheckError."""

    def __init__(self, manifest: Manifest, program: Path, wrapper: Sequence[str] = ()) -> None:
        self.manifest = manifest
        self.layouts = Layouts(manifest, self._store, self._fetch)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed on exit
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            [*wrapper, program], stdin=pipe, stdout=pipe, stderr=self._log, bufsize=0
        )

    def __enter__(self) -> "Driver":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()
        self._log.close()

    @property
    def log(self) -> str:
        """What the program and its wrapper have written to standard error."""
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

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
    ) -> Reply:
        """Results and then arguments are numbered slots; `aliases` puts some in others' buffers."""
        signature = self.manifest.callables[name]
        count = len(signature.results)
        contents = [_JUNK * self.layouts.size(of) for of in signature.results] + list(arguments)
        owners = [(aliases or {}).get(slot, slot) for slot in range(len(contents))]
        buffers = {slot: contents[slot] for slot, owner in enumerate(owners) if owner == slot}
        for owner, content in zip(owners, contents, strict=True):
            buffers[owner] = buffers[owner].ljust(len(content), _JUNK)
        index = list(self.manifest.callables).index(name)
        request = struct.pack("=3I", index, repetitions, len(contents))
        for slot, owner in enumerate(owners):
            is_secret = slot >= count and slot - count not in signature.public
            request += struct.pack("=3I", owner, len(buffers[owner]), is_secret)
            request += buffers.get(slot, b"")
        reply = self._exchange(name, request, 24 + sum(map(len, buffers.values())))
        status, nanoseconds, leaks = struct.unpack_from("=3Q", reply)
        position = 24
        for slot, before in buffers.items():
            buffers[slot] = reply[position : position + len(before)]
            position += len(before)
            if slot not in owners[:count] and buffers[slot] != before:
                raise CheckError(f"`{name}` wrote to an argument")
        if status > len(Failure):
            raise CheckError(f"`{name}` returned an unknown status")
        results = [buffers[owners[slot]][: len(contents[slot])] for slot in range(count)]
        if status and self.manifest.language == "c" and any(b"".join(results)):
            raise CheckError(f"`{name}` failed without zeroing its result")
        return Reply([None, *Failure][status], results, nanoseconds, leaks)

    def _exchange(self, name: str, request: bytes, length: int) -> bytes:
        to, source = self._process.stdin, self._process.stdout
        assert to and source
        reply = b""
        try:
            while request:
                request = request[to.write(request) :]
            while len(reply) < length:
                if not select.select([source], [], [], _PATIENCE_SECONDS)[0]:
                    raise CheckError(f"`{name}` did not return in {_PATIENCE_SECONDS} s")
                if not (piece := source.read(length - len(reply))):
                    raise BrokenPipeError
                reply += piece
        except BrokenPipeError:
            cause = f"the program stopped in `{name}`, with status {self._process.wait()}"
            raise CheckError(f"{cause}\n{self.log[:2000]}".strip()) from None
        return reply

    def _store(self, x: Element) -> bytes:
        reply = self.run("fe_from_bytes", [encode_element(x)])
        if reply.failure:
            raise CheckError(f"`fe_from_bytes` refuses {x!r}")
        return reply.results[0]

    def _fetch(self, data: bytes) -> Element:
        field = self.manifest.curve.field
        value = int.from_bytes(self.run("fe_to_bytes", [data]).results[0], "big")
        if value >= field.size:
            raise CheckError(f"`fe_to_bytes` gives {value:#x}, which is no element")
        return field(value)
