"""`opgen generate`."""

from pathlib import Path

from opgen.api.options import GenerateOptions
from opgen.codegen import generate as compiler
from opgen.codegen.request import FieldRequest, Output, Request, read_any_request
from opgen.files import write_files
from opgen.progress import Progress, silent


def generate(order: GenerateOptions, *, progress: Progress = silent) -> dict[str, str]:
    """The text of each file, by name. Nothing is written."""
    _, output = _compile(order, progress)
    return dict(output.files)


def generate_into(
    folder: Path, options: GenerateOptions, progress: Progress
) -> tuple[Request | FieldRequest, Output]:
    request, output = _compile(options, progress)
    write_files({folder / name: text for name, text in output.files.items()})
    return request, output


def _compile(options: GenerateOptions, progress: Progress) -> tuple[Request | FieldRequest, Output]:
    request = read_any_request(options)
    progress(f"generating {request.name}")
    return request, compiler.generate(request)
