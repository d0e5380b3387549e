"""Compiles shared libraries, and keeps them between runs."""

import os
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from opgen.files import write_files

HERE = Path(__file__).parent
CACHE = HERE.parent.parent / "build" / "speed"
C_FLAGS = ("-O2",)
RUST_FLAGS = ("-Copt-level=3", "-Clto", "-Ccodegen-units=1", "-Cpanic=abort")

# Only what the adapter reaches is kept, so that a library's size is that of the timed function.
_C_LIBRARY = ("-shared", "-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections")
_C_LINKING = ("-Wl,--gc-sections", "-Wl,-z,now")


class BuildFailed(Exception):
    """A tool or a library is missing, or a command failed."""


def output_of(command: Sequence[str], folder: Path | None = None, **environment: str) -> str:
    if not shutil.which(command[0]):
        raise BuildFailed(f"{command[0]} is not installed")
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        errors = [line for line in done.stderr.splitlines() if "error" in line]
        raise BuildFailed(errors[0] if errors else done.stderr.strip())
    return done.stdout


@cache
def version_of(compiler: str) -> str:
    return output_of([compiler, "--version"]).splitlines()[0]


def c_compilers() -> list[str]:
    return list(filter(shutil.which, ("gcc", "clang")))


def adapter(name: str) -> str:
    return (HERE / "adapters" / name).read_text()


def kept(key: object, make: Callable[[Path], object]) -> Path:
    """The library that `make` leaves in a fresh folder as `library.so`, made once for each key."""
    library = CACHE / f"{sha256(repr(key).encode()).hexdigest()[:16]}.so"
    if not library.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=CACHE) as folder:
            make(Path(folder))
            Path(folder, "library.so").replace(library)
    return library


def _library(files: Mapping[str, str], command: Sequence[str]) -> Path:
    def make(folder: Path) -> None:
        write_files({folder / name: text for name, text in files.items()})
        output_of([*command, "-o", "library.so"], folder)

    return kept((sorted(files.items()), command, version_of(command[0])), make)


def c_library(compiler: str, files: Mapping[str, str], flags: Sequence[str] = ()) -> Path:
    sources = [name for name in files if name.endswith(".c")]
    command = [compiler, *C_FLAGS, *_C_LIBRARY, *_C_LINKING, *sources, *flags]
    return _library({**files, "contestant.h": adapter("contestant.h")}, command)


def rust_library(files: Mapping[str, str], main: str, flags: Sequence[str]) -> Path:
    command = ["rustc", "--edition=2021", "--crate-type=cdylib", *RUST_FLAGS, *flags, "main.rs"]
    return _library({**files, "main.rs": adapter("contestant.rs") + main}, command)
