"""How the C or Rust that a program was imported from spells things, to write it back that way."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from string import Template

from opgen.ir.expression import Expression


@dataclass(frozen=True)
class Dialect:
    """In `calls`, `$out` is the result, `$x` and `$y` are operands, and `$n` is an integer.

    An output that has no place appears in `ending` as `$NAME`.
    """

    language: str
    heading: str = ""  # the function's signature; empty if only some of its lines were read
    declaration: str = ""  # of a temporary `$name`, in C
    temporaries: tuple[str, ...] = ()  # the names to use; the last is a stem, to be numbered
    calls: tuple[tuple[str, Expression], ...] = ()
    places: tuple[tuple[str, str], ...] = ()  # where inputs, constants and outputs are stored
    ending: tuple[str, ...] = ()

    def renamed(self, names: Mapping[str, str]) -> "Dialect":
        holes = {old: f"${new}" for old, new in names.items()}
        return replace(
            self,
            places=tuple((names.get(name, name), text) for name, text in self.places),
            ending=tuple(Template(line).safe_substitute(holes) for line in self.ending),
        )
