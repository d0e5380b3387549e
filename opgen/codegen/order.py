"""What to generate, as a user says it: names and paths, not yet read."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from opgen.codegen.algorithms.algorithm import Options
from opgen.codegen.request import Request, read_request
from opgen.errors import InputError, Location


@dataclass(frozen=True)
class Order:
    """Each field is the option of `opgen generate` or `opgen vendor` of that name."""

    curve: str
    lang: str = "c"
    prefix: str = ""
    inputs: tuple[str, ...] = ()
    algorithms: tuple[str, ...] = ()
    window: int | None = None
    split: int | None = None
    max_points: int | None = None
    table_size: int | None = None
    partner: str = ""
    plan: str = ""
    threads: bool = False
    basis_conversion: bool = False
    pairing: bool = False
    cost: str = ""
    limb_bits: int = 64
    header: str = ""
    only: tuple[str, ...] = ()
    module: bool = False
    location: Location | None = field(default=None, compare=False)

    @property
    def has_options(self) -> bool:
        return self != Order(self.curve)

    def settings(self) -> dict[str, Any]:
        """Those that differ from their defaults, and the language."""
        values = {option: getattr(self, option.name) for option in fields(self) if option.compare}
        return {o.name: x for o, x in values.items() if x != o.default or o.name == "lang"}

    def request(self, command: str = "") -> Request:
        """Reads the files that it names. `command` replaces the one in the output's comment."""
        settings = self.settings()
        options = Options(
            **{x.name: settings[x.name] for x in fields(Options) if x.name in settings}
        )
        if self.module and self.lang != "rust":
            raise InputError("`--module` is for Rust", "leave it out, or add `--lang rust`")
        return read_request(
            self.inputs,
            self.curve,
            Path(self.header) if self.header else None,
            language=self.lang,
            algorithms=self.algorithms,
            options=options,
            prefix=self.prefix,
            cost=self.cost,
            limb_bits=self.limb_bits,
            pairing=self.pairing,
            only=self.only,
            command=command,
        )
