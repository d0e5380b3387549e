"""Finds the native core that `pip install` built, or else compiles it into the user's cache."""

import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from opgen.errors import InputError
from opgen.files import cache_folder
from opgen.search.walk.sources import FLAGS, FOLDER, SOURCES, library_name

_INSTALL = "install gcc or clang (`apt install gcc`, or `xcode-select --install`), or set CC"


def library_path() -> Path:
    name = library_name()
    for installed in FOLDER.parent.glob(f"{name}.*"):
        return installed
    path = cache_folder() / f"{name}.{platform.machine()}.so"
    if not path.exists():
        compile_core(path)
    return path


def compile_core(path: Path, flags: Sequence[str] = ()) -> None:
    """Builds beside `path` and then renames, since another process may be doing the same."""
    command = [*_compiler(), *FLAGS, *flags, "-shared", "-fPIC", *map(str, SOURCES), "-o"]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            result = subprocess.run([*command, str(draft)], capture_output=True, text=True)
            if result.returncode:
                said = "\n".join(result.stderr.splitlines()[:5])
                raise InputError(f"{command[0]} could not compile the search:\n{said}", _INSTALL)
            draft.replace(path)
    except OSError as error:
        cause = f"cannot build the search in {path.parent}: {error.strerror}"
        raise InputError(cause, "set XDG_CACHE_HOME to a folder that you can write") from None


def _compiler() -> list[str]:
    chosen = os.environ.get("CC", "").strip()
    for command in [shlex.split(chosen)] if chosen else [["cc"], ["gcc"], ["clang"]]:
        if shutil.which(command[0]):
            return command
    missing = f"`{chosen}` was not found" if chosen else "none was found"
    raise InputError(f"the search needs a C compiler, and {missing}", _INSTALL)
