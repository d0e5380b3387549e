"""The bytes in memory of the values that generated functions take and give."""

import ctypes
from collections.abc import Callable
from typing import Any

from opgen.algebra.field import Element
from opgen.codegen.manifest import Manifest, TypeName


class Layouts:
    """Words are ints, arrays of `u8` are bytes, other arrays and structs are tuples.

    A field element is an `Element`, and passes through the code's own conversions.
    """

    def __init__(
        self,
        manifest: Manifest,
        store: Callable[[Element], bytes],
        fetch: Callable[[bytes], Element],
    ) -> None:
        self._manifest, self._store, self._fetch = manifest, store, fetch
        self._types: dict[str, Any] = {}

    def size(self, of: TypeName) -> int:
        return ctypes.sizeof(self._type(of))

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
            return bytes(self._type(of)(value))
        data = bytearray(self.size(of))
        for (start, part), item in zip(self._parts(of), value, strict=True):
            data[start : start + self.size(part)] = self.pack(part, item)
        return bytes(data)

    def unpack(self, of: TypeName, data: bytes) -> Any:
        if of == self._manifest.element:
            return self._fetch(data[: self.size(of)])
        if not self.is_aggregate(of):
            return self._type(of).from_buffer_copy(data).value
        if of[0] == "u8":
            return data[: self.size(of)]
        return tuple(self.unpack(part, data[start:]) for start, part in self._parts(of))

    def _parts(self, of: TypeName) -> list[tuple[int, TypeName]]:
        if not isinstance(of, str):
            return [(index * self.size(of[0]), of[0]) for index in range(of[1])]
        members = enumerate(self._manifest.structs[of])
        return [(getattr(self._type(of), f"m{index}").offset, part) for index, part in members]

    def _type(self, of: TypeName) -> Any:
        if not isinstance(of, str):
            return self._type(of[0]) * of[1]
        if of not in self._types:
            if of in self._manifest.structs:
                fields = [
                    (f"m{i}", self._type(x)) for i, x in enumerate(self._manifest.structs[of])
                ]
                self._types[of] = type(of, (ctypes.Structure,), {"_fields_": fields})
            else:
                special = {"size": "size_t", "bool": "bool"}
                name = special.get(of) or f"{'u' * (of[0] == 'u')}int{of[1:]}"
                self._types[of] = getattr(ctypes, f"c_{name}")
        return self._types[of]
