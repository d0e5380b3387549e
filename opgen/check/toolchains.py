"""The compilers that build generated code, and the machine that runs what they build."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from opgen.backends.templating import templates
from opgen.check import bare
from opgen.check.layouts import Abi
from opgen.errors import InputError
from opgen.low import CpuPath
from opgen.low.targets import known_targets

TEMPLATES = Path(__file__).with_name("templates")
_LONGEST_REPORT = 4000
_PROBE_SECONDS = 60


@dataclass(frozen=True)
class Toolchain:
    """`compiler` is a C or C++ compiler or `rustc`; `flags` follow it on its command line.

    `emulator` goes before each program that it builds.
    """

    compiler: str
    flags: tuple[str, ...] = ()
    emulator: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([Path(self.compiler).name, *self.flags])

    @property
    def command(self) -> list[str | Path]:
        return [self.compiler, *self.flags]

    @property
    def own_command(self) -> list[str | Path]:
        """For opgen's own C, which need not meet the user's warnings, standard or dialect."""
        flags = [flag for flag in self.flags if not flag.startswith("-masm=")]
        return [self.compiler, *flags, "-w", "-D_ISOC11_SOURCE", "-iquote", TEMPLATES]

    @property
    def is_bare(self) -> bool:
        """Whether this C compiler builds for no operating system."""
        return bool(self.emulator) and bare.is_bare((self.compiler, *self.flags))

    @property
    def runtime(self) -> list[str | Path]:
        """What follows the sources when this C compiler links a program."""
        return bare.runtime((self.compiler, *self.flags)) if self.is_bare else []


RUST_RELEASE = Toolchain("rustc", ("-Copt-level=3",))


def words_of(text: str, origin: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text, posix=os.name == "posix"))
    except ValueError as error:
        raise InputError(f"cannot read {origin}: {str(error).lower()}", "mend its quotes") from None


def _variable(name: str) -> tuple[str, ...]:
    return words_of(os.environ.get(name, ""), f"${name}")


def _installed(variable: str, usual: Sequence[str], what: str, remedy: str) -> tuple[str, ...]:
    given = _variable(variable)
    for command in [given] if given else [(name,) for name in usual]:
        if shutil.which(command[0]):
            return command
    missing = f"`{given[0]}`, which ${variable} names," if given else what
    raise InputError(f"{missing} is not installed", remedy)


def c_compiler(level: str = "-O2") -> Toolchain:
    """$CC, or else the first that is installed, with $CFLAGS, or else with `level`."""
    compiler, *flags = _installed("CC", ("gcc", "clang", "cc"), "a C compiler", "install one")
    is_optimised = any(flag.startswith("-O") for flag in flags)
    return Toolchain(compiler, (*flags, *(_variable("CFLAGS") or [level] * (not is_optimised))))


def default_toolchain(language: str) -> Toolchain:
    if language == "c":
        return c_compiler()
    remedy = "install Rust, with rustup for one"
    compiler, *flags = _installed("RUSTC", ["rustc"], "`rustc`", remedy)
    return Toolchain(compiler, (*flags, *RUST_RELEASE.flags, *_variable("RUSTFLAGS")))


def constant_time_toolchains(language: str) -> list[Toolchain]:
    """The user's build if they name one. What they leave open is tried in the usual ways."""
    if language != "c":
        return [default_toolchain(language)]
    levels = ("-O2", "-O3")
    if _variable("CC") or _variable("CFLAGS"):
        return list(dict.fromkeys(map(c_compiler, levels)))
    return [Toolchain(compiler, (level,)) for compiler in ("gcc", "clang") for level in levels]


def c_side(toolchain: Toolchain, language: str) -> Toolchain:
    """What compiles the C that calls generated code."""
    return toolchain if language == "c" else replace(c_compiler(), emulator=toolchain.emulator)


def complaints(command: Sequence[str | Path]) -> str:
    """What a compiler says if it fails, and otherwise nothing."""
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise InputError(f"cannot run `{command[0]}`: {error.strerror}", "install it") from None
    report = (result.stdout + result.stderr).strip()[:_LONGEST_REPORT]
    return (report or f"status {result.returncode}") if result.returncode else ""


@dataclass(frozen=True)
class Machine:
    """`architecture` is empty if no target describes it."""

    abi: Abi
    architecture: str
    features: frozenset[str]

    def lacks(self, path: CpuPath) -> list[str]:
        """The features of the path's target that are not here."""
        if path.target is None:
            return []
        present = self.features if path.target.architecture == self.architecture else frozenset()
        return [name for name in path.target.features if name not in present]


@cache
def machine_of(toolchain: Toolchain) -> Machine:
    """Asks a small C program. Raises InputError if that cannot be built, or cannot run here."""
    with tempfile.TemporaryDirectory(prefix="opgen-") as folder:
        source, program = Path(folder, "probe.c"), Path(folder, "probe.exe")
        template = templates(TEMPLATES).get_template("probe.c.j2")
        source.write_text(template.render(targets=known_targets().values()), encoding="utf-8")
        if report := complaints(
            [*toolchain.own_command, source, *toolchain.runtime, "-o", program]
        ):
            remedy = "check $CC and $CFLAGS"
            remedy += "" if toolchain.emulator else "; a cross compiler needs `--emulator CMD`"
            raise InputError(f"`{toolchain}` cannot build a program:\n{report}", remedy)
        byte_order, size, alignment, *names = _answer(toolchain, program)
    abi = Abi("little" if byte_order == "1" else "big", int(size), int(alignment))
    return Machine(abi, names[0] if names else "", frozenset(names[1:]))


def _answer(toolchain: Toolchain, program: Path) -> list[str]:
    emulator = toolchain.emulator
    if emulator and not shutil.which(emulator[0]):
        raise InputError(f"the emulator `{emulator[0]}` is not installed", "install it")
    try:
        result = subprocess.run(
            [*emulator, program],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_PROBE_SECONDS,
        )
    except OSError as error:
        report = error.strerror or ""
    except subprocess.TimeoutExpired:
        report = f"no answer in {_PROBE_SECONDS} s"
    else:
        if result.returncode == 0 and result.stdout.startswith("machine "):
            return result.stdout.split()[1:]
        report = result.stderr.strip()[:_LONGEST_REPORT] or f"status {result.returncode}"
    place = f"under `{shlex.join(emulator)}`" if emulator else "on this computer"
    remedy = (
        "a cross compiler needs `--emulator CMD`; or unset $CC and $CFLAGS"
        if not emulator
        else "give QEMU's user mode for that architecture with no -cpu, as in `qemu-arm`"
        if toolchain.is_bare
        else "give that architecture's emulator, and link with -static or tell it the libraries"
    )
    raise InputError(f"the programs of `{toolchain}` do not run {place}: {report}", remedy)


def missing_features(path: CpuPath) -> list[str]:
    """Those of the path that this computer lacks."""
    lacking = machine_of(c_compiler()).lacks(path) if path.features else []
    return [name for name in path.features if name in lacking]


def fastest_path(paths: Sequence[CpuPath]) -> CpuPath:
    """The first that this computer can run."""
    return next(path for path in paths if not missing_features(path))
