"""The keys and numbers of a TOML or JSON curve file, with the line that each stands on."""

import json
import re
import reprlib
import tomllib
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from opgen.errors import InputError, Location, suggest

MAX_BITS = 4096

_LITERAL = r"0[xX][0-9a-fA-F]{1,1100}|[0-9]{1,1300}"
_TERM = re.compile(rf"([+-]?)({_LITERAL})(?:(?:\^|\*\*)([0-9]{{1,4}}))?(?=[+-]|$)")


@dataclass(frozen=True)
class Table:
    entries: dict[str, object]
    text: str
    path: Path

    @classmethod
    def parse(cls, text: str, path: Path) -> "Table":
        is_json = text.lstrip().startswith("{") or path.suffix.lower() == ".json"
        empty = cls({}, text, path)
        try:
            entries = empty._load_json() if is_json else tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            found = re.search(r"line ([0-9]+)", str(error))
            cause = f"this is not valid {'JSON' if is_json else 'TOML'}: {error}"
            place = empty._line(int(found[1]) if found else 0)
            remedy = 'put hexadecimal and sums in quotes, like "0x1f" and "2^255 - 19"'
            if pasted := next((c for c in place.text if not c.isascii()), ""):
                remedy = f"retype the {unicodedata.name(pasted, 'odd character').lower()} in ASCII"
            raise InputError(cause, remedy, place) from None
        if not isinstance(entries, dict):
            raise empty.error("", "the file holds no keys", "see docs/curves.md")
        return cls(entries, text, path)

    def _load_json(self) -> object:
        def refuse_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
            entries: dict[str, object] = {}
            for key, value in pairs:
                if key in entries:
                    raise self.error(key, f"`{key}` is given twice", "keep one")
                entries[key] = value
            return entries

        return json.loads(self.text, object_pairs_hook=refuse_repeats)

    def _line(self, number: int) -> Location:
        lines = self.text.split("\n")
        return Location(
            str(self.path), number, text=lines[min(number, len(lines)) - 1] * (number > 0)
        )

    def error(self, key: str, cause: str, remedy: str) -> InputError:
        pattern = rf"""^[^#\n]*?(?<![\w-]){re.escape(key)}["']?[ \t]*[=:\]]"""
        found = re.search(pattern, self.text, re.MULTILINE) if key else None
        line = self.text.count("\n", 0, found.end()) + 1 if found else 0
        return InputError(cause, remedy, self._line(line))

    def refuse_unknown(self, known: Collection[str], hint: str = "") -> None:
        for key in self.entries:
            if key not in known:
                usual = f"the keys here are {', '.join(known)}"
                raise self.error(
                    key, f"`{key}` is not a key here", hint or suggest(key, known, usual)
                )

    def get(self, key: str) -> object:
        if self.entries.get(key) is None:
            raise self.error(key, f"`{key}` is missing", "add it; see docs/curves.md")
        return self.entries[key]

    def table(self, key: str) -> "Table":
        entries = self.get(key)
        if not isinstance(entries, dict):
            raise self.error(key, f"`{key}` is not a table", "give it keys; see docs/curves.md")
        return Table(entries, self.text, self.path)

    def string(self, key: str, default: str = "") -> str:
        value = self.entries.get(key, default)
        if not isinstance(value, str):
            raise self.error(key, f"`{key}` is not text", "put it in quotes")
        return value.encode(errors="replace").decode()

    def integer(self, key: str) -> int:
        return self.as_integer(key, self.get(key))

    def as_integer(self, key: str, value: object) -> int:
        """`value`, which stands under `key`: a number, or text such as "0x1f" or "2^255 - 19"."""
        number = _read_sum(value) if isinstance(value, str) else value
        if not isinstance(number, int) or isinstance(number, bool):
            remedy = "write it in decimal, or in hexadecimal after 0x"
            raise self.error(key, f"`{key}` holds {reprlib.repr(value)}, not an integer", remedy)
        if number.bit_length() > MAX_BITS:
            raise self.error(key, f"`{key}` has more than {MAX_BITS} bits", "check the number")
        return number


def _read_sum(text: str) -> int | None:
    text = re.sub(r"[\s_:]", "", text).replace("−", "-")
    total = position = 0
    while found := _TERM.match(text, position):
        sign, digits, exponent = found.groups("1")
        base = int(digits, 16 if digits[:2].lower() == "0x" else 10)
        if (base.bit_length() - 1) * int(exponent) > MAX_BITS:
            return 1 << MAX_BITS
        total += base ** int(exponent) * (-1 if sign == "-" else 1)
        position = found.end()
    return total if position == len(text) > 0 else None
