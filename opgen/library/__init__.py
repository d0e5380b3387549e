"""The models and formulas that ship with opgen, by name."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from opgen.dsl.blocks import Statement
from opgen.dsl.document import Document
from opgen.dsl.printer import format_file
from opgen.dsl.scope import Definition
from opgen.errors import InputError, suggest
from opgen.files import LIBRARY_ROOT, read_text
from opgen.ir.formula import Formula
from opgen.ir.model import Model
from opgen.verify.definitions import prove_definitions


class Library:
    """`use NAME` reads `models/NAME.op`. Formulas may stand in any other `.op` file below."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._documents: dict[Path, Document] = {}

    @cached_property
    def model_files(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self._root.glob("models/*.op"))}

    def document(self, path: Path) -> Document:
        if path not in self._documents:
            self._documents[path] = Document(read_text(path), str(path), self)
        return self._documents[path]

    def definitions(self, name: Statement) -> list[Definition]:
        if name.text not in self.model_files:
            usual = f'choose from {", ".join(self.model_files)}, or quote a path: `use "my.op"`'
            remedy = suggest(name.text, self.model_files, usual)
            raise name.error(f"the library has no model `{name.text}`", remedy)
        definitions = self.document(self.model_files[name.text]).scope.definitions
        # The file's own model comes last, so that it is the one in use.
        return sorted(definitions, key=lambda d: isinstance(d, Model) and d.name == name.text)

    def all_definitions(self) -> list[Definition]:
        documents = map(self.document, self.model_files.values())
        return list({id(d): d for doc in documents for d in doc.scope.definitions}.values())

    def models(self) -> list[Model]:
        return [d for d in self.all_definitions() if isinstance(d, Model)]

    def home_of(self, definition: Definition) -> str | None:
        """The name to `use` for this very definition, if the library has it."""
        homes = [
            name
            for name, path in self.model_files.items()
            if definition in self.document(path).scope.definitions
        ]
        return min(homes, key=self._size, default=None)

    def _size(self, name: str) -> int:
        return len(self.document(self.model_files[name]).scope.definitions)

    @cached_property
    def _index(self) -> dict[str, Document]:
        documents = map(self.document, sorted(self._root.rglob("*.op")))
        return {name: document for document in documents for name in document.formula_names}

    def formula_names(self) -> list[str]:
        return sorted(self._index)

    def formulas(self, prefix: str = "") -> list[Formula]:
        """Those whose full name starts with `prefix`, such as `shortw/jacobian/`."""
        names = (name for name in self.formula_names() if name.startswith(prefix))
        return [self._index[name].formula(name) for name in names]

    def find_formula(self, name: str) -> Formula | None:
        return self._index[name].formula(name) if name in self._index else None

    def formula(self, name: str) -> Formula:
        """By its full name, or by any end of that which only one formula has."""
        matches = [full for full in self._index if f"/{full}".endswith(f"/{name}")]
        if len(matches) == 1 or name in matches:
            full_name = name if name in matches else matches[0]
            return self._index[full_name].formula(full_name)
        if matches:
            raise InputError(f"`{name}` names several formulas", f"choose {', '.join(matches)}")
        ends = {full.split("/", cut)[-1] for full in self._index for cut in range(3)}
        remedy = suggest(name, ends, "see `opgen list formulas`")
        raise InputError(f"there is no file or library formula `{name}`", remedy)


@cache
def library() -> Library:
    return Library(LIBRARY_ROOT)


def parse(text: str, path: str = "<text>") -> Document:
    """An `.op` file's text, which may use the library. Its own definitions are proved."""
    document = Document(text, path, library())
    for definition in document.scope.definitions:
        try:
            prove_definitions([definition])
        except InputError:
            # A map is proved again with each formula that uses it, under what that assumes.
            if not any(definition in formula.maps for formula in _readable(document)):
                raise
    return document


def _readable(document: Document) -> Iterator[Formula]:
    for name in document.formula_names:
        with suppress(InputError):
            yield document.formula(name)


def format_op(formulas: Iterable[Formula]) -> str:
    """An `.op` file that stands alone: it defines whatever the library does not."""
    return format_file(formulas, library().home_of)
