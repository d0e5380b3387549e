"""Turns a command's INPUT arguments into formulas: files, folders, EFD trees, library names."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from opgen.dsl.bare import BareClaim
from opgen.dsl.efd import is_operation, read_efd, read_operation, source_of
from opgen.errors import InputError, Location, suggest
from opgen.files import read_text
from opgen.ir.formula import Formula
from opgen.library import library, parse
from opgen.verify.definitions import prove_definitions


@dataclass(frozen=True)
class Input:
    """One formula, or the reason why it could not be read."""

    name: str
    path: str
    content: Formula | InputError
    is_from_library: bool = False

    def formula(self) -> Formula:
        if isinstance(self.content, InputError):
            raise self.content
        return self.content

    @property
    def label(self) -> str:
        """An argument that names this formula alone."""
        if self.is_from_library:
            return self.name
        return (
            self.path if Path(self.path).name.startswith(self.name) else f"{self.path}:{self.name}"
        )


def read_inputs(arguments: Iterable[str | Path]) -> Iterator[Input]:
    """Lazily and in order. One bad input does not stop the others."""
    for argument in map(str, arguments):
        try:
            yield from _read_argument(argument)
        except InputError as error:
            yield Input(Path(argument).name, argument, error)


def load_formulas(arguments: Iterable[str | Path]) -> list[Formula]:
    """Every formula that the arguments name; raises the first error."""
    return [found.formula() for found in read_inputs(arguments)]


def load_formula(argument: str | Path) -> Formula:
    first, *others = load_formulas([argument])
    if others:
        names = ", ".join(formula.name for formula in (first, *others[:5]))
        remedy = f"name one, as in `file.op:{first.name}`; it has {names}"
        raise InputError(f"`{argument}` holds {len(others) + 1} formulas", remedy)
    return first


def load_claims(argument: str | Path) -> list[Formula]:
    """The formulas named, which need no statements; or else an EFD operation, by its folder."""
    return [found.formula() for found in read_claims([argument], whole_operations=True)]


def read_claims(arguments: Iterable[str | Path], whole_operations: bool) -> Iterator[Input]:
    """As `read_inputs`, but a formula needs no statements.

    An EFD operation's folder stands for its claim if it is empty, or if `whole_operations`.
    """
    for argument in arguments:
        path = Path(argument)
        if is_operation(path) and (whole_operations or not any(_formula_files(path))):
            yield _attempt(path.name, path, partial(read_operation, path))
            continue
        for found in read_inputs([argument]):
            content = found.content
            yield replace(found, content=content.claim) if isinstance(content, BareClaim) else found


def _read_argument(argument: str) -> Iterator[Input]:
    file, _, wanted = argument.rpartition(":")
    if os.path.isdir(argument):
        yield from _read_folder(Path(argument))
    elif os.path.exists(argument):
        yield from _read_file(Path(argument))
    elif os.path.isfile(file):
        yield from _read_file(Path(file), wanted)
    elif argument.endswith((".op", ".op3")) or argument.startswith(("/", ".")):
        raise InputError("there is no such file", "check the path", Location(argument))
    else:
        for formula in library().formulas(argument.rstrip("/") + "/") or [
            library().formula(argument)
        ]:
            path = formula.location.path if formula.location else ""
            yield Input(formula.full_name, path, formula, is_from_library=True)


def _read_folder(folder: Path) -> Iterator[Input]:
    is_empty = True
    for path in _formula_files(folder):
        try:
            for found in _read_file(path, may_be_empty=True):
                is_empty = False
                yield found
        except InputError as error:
            is_empty = False
            yield Input(path.name, str(path), error)
    if is_empty:
        remedy = "give a folder with `.op` files, or part of an EFD tree"
        raise InputError("this folder holds no formula", remedy, Location(str(folder)))


def _formula_files(folder: Path) -> Iterator[Path]:
    for root, folders, files in os.walk(folder):
        # `auto-code` repeats `data`, and some of its files are broken.
        hidden = {"auto-code"} if "data" in folders else set()
        folders[:] = sorted(name for name in folders if name not in hidden and name[0] != ".")
        for name in sorted(files):
            path = Path(root, name)
            if name[0] != "." and name[-1] != "~" and (path.suffix == ".op" or source_of(path)):
                yield path


def _read_file(path: Path, wanted: str = "", may_be_empty: bool = False) -> Iterator[Input]:
    if path.suffix != ".op" and (source := source_of(path)):
        yield _attempt(source.name, path, partial(read_efd, path, source))
        return
    text = read_text(path)
    if path.suffix == ".op3" or (path.suffix != ".op" and "\ncompute " in f"\n{text}"):
        remedy = "put it in its EFD tree, which holds the model, coordinates and operation"
        raise InputError("an EFD file means nothing alone", remedy, Location(str(path)))
    document = parse(text, str(path))
    short_names = Counter(name.rpartition("/")[2] for name in document.formula_names)
    chosen = [n for n in document.formula_names if not wanted or f"/{n}".endswith(f"/{wanted}")]
    if not chosen and not may_be_empty:
        usual = "add a block such as `formula double on jacobian:`"
        remedy = suggest(
            wanted, short_names, f"it has {', '.join(short_names)}" if wanted else usual
        )
        cause = f"there is no formula `{wanted}` here" if wanted else "this file holds no formula"
        raise InputError(cause, remedy, Location(str(path), 1))
    for full_name in chosen:
        name = full_name.rpartition("/")[2]
        name = name if short_names[name] == 1 else full_name
        yield _attempt(name, path, partial(document.formula, full_name))


def _attempt(name: str, path: Path, read: Callable[[], Formula]) -> Input:
    try:
        formula = read()
        prove_definitions([formula.model])
        return Input(name, str(path), formula)
    except InputError as error:
        return Input(name, str(path), error)
