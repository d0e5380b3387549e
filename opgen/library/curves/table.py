"""The keys and numbers of a TOML or JSON curve file, with the line that each stands on."""

import json
import re
import reprlib
import tomllib
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

from opgen.errors import InputError, Location, suggest
from opgen.library.curves.numbers import MAX_BITS, read_number

AUTO = "auto"  # in place of a generator or a cofactor, which is then worked out


@dataclass(frozen=True)
class Table:
    """Keys that were translated from another format have no `text`, but `places`.

    The place of the key "" serves for the rest.
    """

    entries: dict[str, object]
    text: str
    path: Path
    places: Mapping[str, Location] = field(default_factory=dict)
    p: int | None = None  # once it is read, numbers may be written in terms of it

    @classmethod
    def parse(cls, text: str, path: Path) -> "Table":
        is_json = text.lstrip().startswith("{") or path.suffix.lower() == ".json"
        empty = cls({}, text, path)
        if not text.strip():
            raise empty.error(
                "", "the file is empty", "write the curve into it; see docs/curves.md"
            )
        try:
            entries = empty._load_json() if is_json else tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            found = re.search(r"line ([0-9]+)", str(error))
            cause = f"this is not valid {'JSON' if is_json else 'TOML'}: {error}"
            place = empty.line(int(found[1]) if found else 0)
            raise InputError(cause, _syntax_remedy(place.text, is_json), place) from None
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

    def line(self, number: int) -> Location:
        lines = self.text.split("\n")
        return Location(
            str(self.path), number, text=lines[min(number, len(lines)) - 1] * (number > 0)
        )

    def place(self, key: str) -> Location:
        if key in self.places or "" in self.places:
            return self.places.get(key) or self.places[""]
        pattern = rf"""^[^#\n]*?(?<![\w-]){re.escape(key)}["']?[ \t]*[=:\]]"""
        found = re.search(pattern, self.text, re.MULTILINE) if key else None
        return self.line(self.text.count("\n", 0, found.end()) + 1 if found else 0)

    def error(self, key: str, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, self.place(key))

    def renamed(self, names: Mapping[str, str]) -> "Table":
        """With keys under other names. Errors still point to the lines that have them."""
        entries, places = dict(self.entries), dict(self.places)
        for old, new in names.items():
            if old in entries:
                if new in entries:
                    raise self.error(old, f"`{old}` and `{new}` are one key", "keep one")
                entries[new], places[new] = entries.pop(old), self.place(old)
        return replace(self, entries=entries, places=places)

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
        return replace(self, entries=entries)

    def string(self, key: str, default: str = "") -> str:
        value = self.entries.get(key, default)
        if not isinstance(value, str):
            raise self.error(key, f"`{key}` is not text", "put it in quotes")
        return value.encode(errors="replace").decode()

    def integer(self, key: str) -> int:
        return self.as_integer(key, self.get(key))

    def as_integer(self, key: str, value: object) -> int:
        number = self.as_fraction(key, value)
        if number.denominator != 1:
            raise self._not_a_number(key, value)
        return number.numerator

    def as_fraction(self, key: str, value: object) -> Fraction:
        """`value`, which stands under `key`: a number, or text such as "0x1f" or "2^255 - 19"."""
        too_long = f"`{key}` has more than {MAX_BITS} bits"
        try:
            number = read_number(value, self.p) if isinstance(value, str) else value
        except OverflowError:
            raise self.error(key, too_long, "check the number") from None
        if not isinstance(number, int | Fraction) or isinstance(number, bool):
            raise self._not_a_number(key, value)
        if number.numerator.bit_length() > MAX_BITS:
            raise self.error(key, too_long, "check the number")
        return Fraction(number)

    def _not_a_number(self, key: str, value: object) -> InputError:
        remedy = "write it in decimal, or in hexadecimal after 0x"
        return self.error(key, f"`{key}` holds {reprlib.repr(value)}, not an integer", remedy)


def _syntax_remedy(line: str, is_json: bool) -> str:
    if pasted := next((c for c in line if not c.isascii()), ""):
        return f"retype the {unicodedata.name(pasted, 'odd character').lower()} in ASCII"
    if line.lstrip().startswith("```"):
        return "remove the Markdown fence"
    if is_json and re.match(r"\s*([]}]|//|/\*|#)|.*,\s*[]}]", line):
        return "JSON has no comments, and no comma after a last item"
    return 'put hexadecimal and sums in quotes, like "0x1f" and "2^255 - 19"'
