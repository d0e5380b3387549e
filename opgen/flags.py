"""How an option is declared: as a field of a class, whose type is `Annotated` with a `Flag`.

The command line, the Python API, `opgen.toml` and recorded commands all read that one field.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

from opgen.errors import InputError

_Keywords = TypeVar("_Keywords", bound=Mapping[str, object])


@dataclass(frozen=True)
class Flag:
    help: str
    metavar: str | None = None
    least: float | None = None
    most: float | None = None
    completion: str = ""  # a list of `opgen.api.completion`
    spelling: str = ""  # if it is not the field's name
    is_argument: bool = False
    is_path: bool = False  # it may name a file
    default: Any = None  # of a TypedDict's key, if not the empty value of its type


@dataclass(frozen=True)
class Option:
    """A declared field. `kind` is bool, int, float, str, or tuple for several strings."""

    name: str
    kind: type
    default: Any
    flag: Flag

    @classmethod
    def declared(cls, name: str, annotation: Any, default: object = MISSING) -> "Option":
        hint, flag = get_args(annotation)
        kinds = get_args(hint) if get_origin(hint) is UnionType else (hint,)
        kind = tuple if get_origin(kinds[0]) in (tuple, Sequence) else kinds[0]
        kind = kind if kind in (bool, int, float, tuple) else str
        if default is MISSING:
            empty: object = None if NoneType in kinds else kind()
            default = empty if flag.default is None else flag.default
        return cls(name, kind, default, flag)

    @property
    def spelling(self) -> str:
        return self.flag.spelling or "--" + self.name.replace("_", "-")

    def check(self, value: Any) -> None:
        least, most = self.flag.least, self.flag.most
        if value is None or least is None:
            return
        if not least <= value < math.inf or (most is not None and value > most):
            remedy = f"give {least} or more" if most is None else f"give {least} to {most}"
            raise InputError(f"`{self.spelling}` cannot be {value}", remedy)

    def words(self, value: Any) -> list[str]:
        """How a command line gives it this value."""
        if self.kind is bool:
            return [self.spelling] if value else []
        values = value if self.kind is tuple and not isinstance(value, str) else [value]
        before = [] if self.flag.is_argument else [self.spelling]
        return [word for each in values for word in (*before, str(each))]


def is_flag(annotation: object) -> bool:
    return get_origin(annotation) is Annotated and isinstance(get_args(annotation)[1], Flag)


@cache
def options_of(group: type) -> dict[str, Option]:
    """Those of a dataclass or a TypedDict, in the order of their declaration."""
    defaults = {x.name: x.default for x in fields(group)} if is_dataclass(group) else {}
    return {
        name: Option.declared(name, annotation, defaults.get(name, MISSING))
        for name, annotation in get_type_hints(group, include_extras=True).items()
        if is_flag(annotation)
    }


def completed(group: type[_Keywords], given: Mapping[str, object]) -> _Keywords:
    """A function's keyword arguments, checked, and with the defaults of the others."""
    options = options_of(group)
    for name, value in given.items():
        if name not in options:
            raise TypeError(f"unexpected keyword argument {name!r}")
        options[name].check(value)
    return cast(_Keywords, {name: given.get(name, x.default) for name, x in options.items()})


def flag_words(group: type, values: Mapping[str, object]) -> list[str]:
    """The words that give these values on a command line. Arguments lead, and lists close it."""
    given = [x for name, x in options_of(group).items() if name in values]
    given.sort(key=lambda x: (not x.flag.is_argument, x.kind is tuple))
    return [word for option in given for word in option.words(values[option.name])]


def changed(group: type, values: Mapping[str, object]) -> dict[str, Any]:
    """The values that differ from their defaults."""
    options = options_of(group)
    return {name: values[name] for name, x in options.items() if values[name] != x.default}


Weights = Annotated[
    str,
    Flag("A preset, or weights such as S=0.8,D=0,A=0.", "W", completion="presets"),
]
Lanes = Annotated[
    int | None, Flag("Count rounds of up to K products at once.", "K", least=1, most=16)
]
