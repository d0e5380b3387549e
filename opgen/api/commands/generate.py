"""`opgen generate`."""

from pathlib import Path

from opgen.api.options import GenerateOptions
from opgen.codegen import generate as compiler
from opgen.codegen.request import Output, Request, read_request
from opgen.errors import InputError
from opgen.files import write_files
from opgen.progress import Progress, silent


def generate(order: GenerateOptions, *, progress: Progress = silent) -> dict[str, str]:
    """The text of each file, by name. Nothing is written."""
    _, output = _compile(order, progress)
    return dict(output.files)


def generate_into(
    folder: Path, options: GenerateOptions, progress: Progress
) -> tuple[Request, Output]:
    request, output = _compile(options, progress)
    write_files({folder / name: text for name, text in output.files.items()})
    return request, output


def _compile(options: GenerateOptions, progress: Progress) -> tuple[Request, Output]:
    if not options.curve:
        raise InputError("no curve is given", "add `--curve C`; see `opgen list curves`")
    request = read_request(options)
    progress(f"generating {request.name}")
    return request, compiler.generate(request)
