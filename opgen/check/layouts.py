"""The bytes in memory of the values that generated functions take and give."""

import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from opgen.algebra.field import Element
from opgen.codegen.manifest import Manifest, TypeName


@dataclass(frozen=True)
class Abi:
    """How a machine lays out words. By default it is this one."""

    byte_order: Literal["little", "big"] = sys.byteorder
    size_bytes: int = struct.calcsize("N")
    widest_alignment: int = struct.calcsize("BQ") - 8


HOST = Abi()


class Layouts:
    """Words are ints, arrays of `u8` are bytes, other arrays and structs are tuples.

    A field element is an `Element`, and passes through the code's own conversions.
    """

    def __init__(
        self,
        manifest: Manifest,
        store: Callable[[Element], bytes],
        fetch: Callable[[bytes], Element],
        abi: Abi = HOST,
    ) -> None:
        self._manifest, self._store, self._fetch, self._abi = manifest, store, fetch, abi
        self._structs: dict[str, tuple[list[int], int]] = {}

    def size(self, of: TypeName) -> int:
        if not isinstance(of, str):
            return self.size(of[0]) * int(of[1])
        if of in self._manifest.structs:
            return self._struct(of)[1]
        return {"size": self._abi.size_bytes, "bool": 1}.get(of) or int(of[1:]) // 8

    def is_aggregate(self, of: TypeName) -> bool:
        return not isinstance(of, str) or of in self._manifest.structs

    def pack(self, of: TypeName, value: Any) -> bytes:
        """Bytes are taken as they are."""
        if isinstance(value, bytes):
            assert len(value) == self.size(of), f"{len(value)} bytes are no {of}"
            return value
        if isinstance(value, Element):
            return self._store(value)
        if isinstance(value, int):
            return (value % (1 << 8 * self.size(of))).to_bytes(self.size(of), self._abi.byte_order)
        data = bytearray(self.size(of))
        for (start, part), item in zip(self._parts(of), value, strict=True):
            data[start : start + self.size(part)] = self.pack(part, item)
        return bytes(data)

    def unpack(self, of: TypeName, data: bytes) -> Any:
        data = data[: self.size(of)]
        if of == self._manifest.element:
            return self._fetch(data)
        if not self.is_aggregate(of):
            return int.from_bytes(data, self._abi.byte_order, signed=of[0] == "i")
        if of[0] == "u8":
            return data
        return tuple(self.unpack(part, data[start:]) for start, part in self._parts(of))

    def little_endian(self, of: TypeName, data: bytes) -> bytes:
        """The same value with each word little-endian, or back again."""
        if self._abi.byte_order == "little":
            return data
        if not self.is_aggregate(of):
            return data[::-1]
        turned = bytearray(data)
        for start, part in self._parts(of):
            span = slice(start, start + self.size(part))
            turned[span] = self.little_endian(part, data[span])
        return bytes(turned)

    def _parts(self, of: TypeName) -> list[tuple[int, TypeName]]:
        if not isinstance(of, str):
            return [(index * self.size(of[0]), of[0]) for index in range(of[1])]
        return list(zip(self._struct(of)[0], self._manifest.structs[of], strict=True))

    def _struct(self, name: str) -> tuple[list[int], int]:
        """The members' offsets, and the size."""
        if name not in self._structs:
            offsets, end = [], 0
            for member in self._manifest.structs[name]:
                offsets.append(end + -end % self._alignment(member))
                end = offsets[-1] + self.size(member)
            self._structs[name] = offsets, end + -end % self._alignment(name)
        return self._structs[name]

    def _alignment(self, of: TypeName) -> int:
        if not isinstance(of, str):
            return self._alignment(of[0])
        if of in self._manifest.structs:
            return max(map(self._alignment, self._manifest.structs[of]))
        return min(self.size(of), self._abi.widest_alignment)
