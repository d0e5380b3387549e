"""Generates a file's code again from what it records, since only that can be evaluated."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from opgen.check.outputs import Generated
from opgen.codegen.generate import generate
from opgen.codegen.options import CodeOptions
from opgen.codegen.request import FieldRequest, Output, Request
from opgen.errors import OpgenError
from opgen.files import read_text
from opgen.flags import options_of
from opgen.library import parse
from opgen.library.inputs import load_formulas

_COMMAND = re.compile(r"to make it again:\n(.*?)\n(?: \*|//)\n", re.DOTALL)
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


def regenerate(code: Generated) -> Output | None:
    """The manifest has the curve and the user's formulas, and the header has the other options."""
    manifest = code.manifest
    known: dict[str, Any] = {
        "curve": manifest.subject,
        "lang": manifest.language,
        "prefix": manifest.prefix,
    }
    known |= {"algorithms": tuple(manifest.algorithms), "header": ""}
    texts = [
        text for name, (text, _) in manifest.formulas.items() if not name.startswith("formula_")
    ]
    kind = Request if manifest.algorithms else FieldRequest
    try:
        settings = _recorded_settings(code)
        inputs = [parse(text).formulas()[-1] for text in texts]
        known["inputs"] = tuple(inputs or load_formulas(settings.get("inputs", ())))
        return generate(kind(**settings | known))
    except (OpgenError, ValueError):
        return None


def is_same_code(code: Generated, output: Output) -> bool:
    texts = (read_text(code.source), output.files.get(code.source.name, ""))
    ours, theirs = (_COMMENT.sub("", text).split() for text in texts)
    return ours == theirs


def _recorded_settings(code: Generated) -> dict[str, Any]:
    header = code.source.with_suffix(".h") if code.manifest.language == "c" else code.source
    found = _COMMAND.search(read_text(header))
    words = shlex.split(" ".join(line[2:] for line in found[1].split("\n"))) if found else []
    return _settings(iter(words[2:-2])) if words[:2] == ["opgen", "generate"] else {}


def _settings(words: Iterator[str]) -> dict[str, Any]:
    options = options_of(CodeOptions)
    by_spelling = {option.spelling: option for option in options.values()}
    settings: dict[str, Any] = {}
    for word in words:
        option = by_spelling.get(word, options["inputs"])
        value = word if option.flag.is_argument or option.kind is bool else next(words, "")
        if option.kind is tuple:
            settings[option.name] = (*settings.get(option.name, ()), value)
        else:
            settings[option.name] = option.kind(value)
    return settings
