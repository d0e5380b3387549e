"""The names of curves: the library's, those that standards give them, and near misses."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from functools import cache

from opgen.files import LIBRARY_ROOT, read_text

FOLDER = LIBRARY_ROOT / "curves"

# The families of `openssl ecparam -list_curves`, as `spelling` writes them.
_OPENSSL_NAME = re.compile(
    r"sec[pt]\d+[kr]\d|prime\d+v\d|c2[pt]nb\d+[vwr]\d|brainpoolp\d+[rt]1|wapwsg.*|oakley.*|p192"
)
_SHORTEST_REORDERED = 9  # shorter names, such as ss79 and ss97, differ by order alone
_LEAST_LIKENESS = 0.8  # secp256k1 and secq256k1 are different curves


def curve_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def spelling(name: str) -> str:
    """Without what people vary: case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_‐‑–-]", "", name.lower())


def library_name(name: str) -> str | None:
    """The library's own name for a curve, from any name or object identifier that it has."""
    wanted = spelling(name)
    for names in (_own_names, _all_names):  # the first opens no file
        for other, own in names().items():
            if spelling(other) == wanted:
                return own
    return None


def _own_names() -> dict[str, str]:
    return {name: name for name in curve_names()}


@cache
def _all_names() -> dict[str, str]:
    names = _own_names()
    for own in curve_names():
        aliases = tomllib.loads(read_text(FOLDER / f"{own}.toml")).get("aliases", ())
        names |= dict.fromkeys(aliases, own)
    return names


def remedy_for(name: str) -> str:
    """For a name that the library lacks; empty if it resembles no curve's."""
    if meant := misspelt(name, _all_names()):
        return f"did you mean `{meant}`?"
    if _OPENSSL_NAME.fullmatch(spelling(name)):
        return f"save it with `openssl ecparam -name {name} -param_enc explicit -out FILE`"
    return ""


def misspelt(name: str, curves: Mapping[str, str]) -> str | None:
    """The name that was meant, if only one curve can be. `curves` gives the curve of each name.

    Names that are alike belong to different curves as a rule, so the nearest one will not do.
    """
    candidates = list(_respellings(spelling(name), curves))
    return candidates[0] if len({curves[other] for other in candidates}) == 1 else None


def _respellings(typed: str, names: Iterable[str]) -> Iterable[str]:
    """Those with the same characters, or with a like family and the very same size and variant."""
    family, size = _family_and_size(typed)
    for name in names:
        other_family, other_size = _family_and_size(other := spelling(name))
        is_reordered = len(typed) >= _SHORTEST_REORDERED and sorted(typed) == sorted(other)
        is_alike = SequenceMatcher(None, family, other_family).ratio() >= _LEAST_LIKENESS
        if is_reordered or (size == other_size and is_alike):
            yield name


def _family_and_size(name: str) -> tuple[str, str]:
    family = re.split(r"\d", name, maxsplit=1)[0]
    return family, name.removeprefix(family)
