"""A search's options as a user spells them, on the command line or in the Python API."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opgen.dsl.identities import load_identities
from opgen.errors import InputError
from opgen.library.curves import load_curve
from opgen.search.options import Options, parse_techniques
from opgen.search.walk import Budget


@dataclass(frozen=True, kw_only=True)
class Flags:
    cost: str = ""
    moves: int | None = None
    seconds: float | None = None
    seed: int = 0
    target: float | None = None
    curve: str | Path | None = None
    allow_exceptions: bool = False
    identities: str | Path | None = None
    without: Sequence[str] = ()

    def options(self, whole_front: bool = False) -> Options:
        if self.moves is not None and self.seconds is not None:
            raise InputError("`--moves` and `--seconds` are both given", "choose one budget")
        for name in ("moves", "seconds", "target"):
            if not 0 <= (getattr(self, name) or 0) < math.inf:
                raise InputError(f"`--{name}` is not a number from 0 up", "give one such as 10")
        return Options(
            Budget(self.moves, self.seconds),
            self.seed,
            self.target,
            load_curve(self.curve) if self.curve else None,
            self.allow_exceptions,
            parse_techniques([self.without] if isinstance(self.without, str) else self.without),
            load_identities(Path(self.identities)) if self.identities else (),
            whole_front,
        )

    def command(self, *words: str) -> str:
        """The command line that repeats the search, with its default budget spelt out."""
        values = {
            "--cost": self.cost,
            "--moves": Budget(self.moves, self.seconds).move_limit,
            "--seconds": self.seconds,
            "--seed": self.seed or None,
            "--target": self.target,
            "--curve": self.curve,
            "--identities": self.identities,
            "--without": ",".join(self.without),
        }
        pairs = ((flag, str(x)) for flag, x in values.items() if x is not None and x != "")
        switches = ["--allow-exceptions"] * self.allow_exceptions
        return shlex.join(["opgen", *words, *(word for pair in pairs for word in pair), *switches])
