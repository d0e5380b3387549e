"""Reading users' files however they were saved, and writing without leaving half a file."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import webencodings

from opgen.errors import InputError, Location

MAX_FILE_BYTES = 4 << 20

_PACKAGE = Path(__file__).parent
# A wheel carries the library inside the package; a checkout has it alongside.
LIBRARY_ROOT = (_PACKAGE if (_PACKAGE / "formulas").is_dir() else _PACKAGE.parent) / "formulas"


def cache_folder() -> Path:
    """For what opgen can work out again. It may not exist, or not be writable."""
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "opgen")


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path), path)


def read_bytes(path: Path) -> bytes:
    place = Location(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", "check the path", place) from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"it is larger than {MAX_FILE_BYTES >> 20} MB", "split it", place)
    return data


def decode_text(data: bytes, path: Path) -> str:
    """With plain line ends, from UTF-8 or, given a byte-order mark, UTF-16."""
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        place = Location(str(path), error.object.count(b"\n", 0, error.start) + 1)
        raise InputError("this is not UTF-8 text", "save the file as UTF-8", place) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: Path, text: str) -> None:
    write_files({path: text})


def write_files(texts: Mapping[Path, str]) -> None:
    """No file is replaced until all are drafted, so a failure leaves the old ones whole."""
    drafts: dict[Path, Path] = {}
    try:
        for path, text in texts.items():
            with _writing(path):
                if path.exists() and not path.is_file():
                    path.write_text(text, encoding="utf-8")  # a device or a pipe has no draft
                    continue
                target = path.resolve()
                drafts[path] = target.with_name(f".{target.name}.{os.getpid()}.tmp")
                _draft(drafts[path], text.encode(), like=target)
        for path, draft in drafts.items():
            with _writing(path):
                draft.replace(path.resolve())
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _draft(path: Path, data: bytes, like: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if like.exists():
        shutil.copymode(like, path)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot write it: {error.strerror}"
        remedy = "check the path, its permissions and the free space"
        raise InputError(cause, remedy, Location(str(path))) from None
