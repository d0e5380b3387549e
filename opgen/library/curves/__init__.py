"""Concrete curves by library name or from a file."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.errors import InputError, suggest
from opgen.files import LIBRARY_ROOT, read_text
from opgen.ir.model import Model
from opgen.library.curves.reader import read_curve

_FOLDER = LIBRARY_ROOT / "curves"


def curve_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load_curve(name: str | Path, models: Iterable[Model] = ()) -> Curve:
    """A library curve (`b233`, or `B-233`), or else a curve file, which is validated.

    The file may name one of `models` as well as the library's.
    """
    known = {_spelling(other): other for other in curve_names()}
    if isinstance(name, str) and _spelling(name) in known:
        return _library_curve(known[_spelling(name)])
    path = Path(name)
    if not path.suffix and len(path.parts) < 2 and (len(path.name) > 255 or not path.is_file()):
        remedy = suggest(str(name), known.values(), "see `opgen list curves`, or give a curve file")
        raise InputError(f"there is no library curve or file `{name}`", remedy)
    return read_curve(read_text(path), path, models)


def _spelling(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")


@cache
def _library_curve(name: str) -> Curve:
    path = _FOLDER / f"{name}.toml"
    return read_curve(read_text(path), path, trusted=True)
