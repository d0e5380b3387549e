"""Builds generated code, for one path and with one compiler, into a program that `Driver` runs."""

import os
import platform
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opgen.backends.templating import templates
from opgen.check.outputs import Generated
from opgen.codegen.files import constants_of
from opgen.errors import CheckError, InputError, Location
from opgen.low import CpuPath

_TEMPLATES = Path(__file__).with_name("templates")
_LONGEST_REPORT = 4000
_REGISTER_MOVE = re.compile(rb"\bvmovq\s+%xmm\d+, ?%xmm")


@dataclass(frozen=True)
class Toolchain:
    """`compiler` is a C or C++ compiler or `rustc`; `flags` follow it on its command line."""

    compiler: str
    flags: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([Path(self.compiler).name, *self.flags])


RUST_RELEASE = Toolchain("rustc", ("-Copt-level=3",))


def c_compiler() -> Toolchain:
    """$CC, or else the first that is installed."""
    for command in [os.environ["CC"]] if os.environ.get("CC") else ["gcc", "clang", "cc"]:
        compiler, *flags = shlex.split(command) or [command]
        if shutil.which(compiler):
            return Toolchain(compiler, ("-O2", *flags))
    missing = f"`{os.environ['CC']}`, which $CC names," if os.environ.get("CC") else "a C compiler"
    raise InputError(f"{missing} is not installed", "install gcc or clang")


def default_toolchain(language: str) -> Toolchain:
    if language == "c":
        return c_compiler()
    if not shutil.which("rustc"):
        raise InputError("`rustc` is not installed", "install Rust, with rustup for one")
    return RUST_RELEASE


@cache
def _host_features() -> frozenset[str]:
    info = Path("/proc/cpuinfo")
    is_known = platform.machine() == "x86_64" and info.exists()
    return frozenset(info.read_text().replace("sse4_", "sse4.").split() if is_known else ())


def missing_features(path: CpuPath) -> list[str]:
    """Those that this computer lacks, or is not known to have."""
    return [feature for feature in path.rust_features if feature not in _host_features()]


def fastest_path(paths: Sequence[CpuPath]) -> CpuPath:
    """The first that this computer can run."""
    return next(path for path in paths if not missing_features(path))


def build(
    generated: Generated,
    path: CpuPath,
    toolchain: Toolchain,
    folder: Path,
    valgrind: bool = False,
    caller: Path = _TEMPLATES / "main.c",
    long_moves: bool = False,
) -> Path:
    """The program, in `folder`. Raises CheckError if the code does not compile.

    `long_moves` gives each VMOVQ between registers the one encoding that Valgrind 3.19 can read.
    """
    manifest, folder = generated.manifest, folder.resolve()
    is_c = manifest.language == "c"
    folder.mkdir(parents=True, exist_ok=True)
    calls = folder / ("calls.c" if is_c else "calls.rs")
    template = templates(_TEMPLATES).get_template(f"{calls.name}.j2")
    calls.write_text(template.render(m=manifest, lengths=constants_of(manifest.curve)))
    program, source, assembly = folder / "driver", generated.source.resolve(), folder / "code.s"
    main: list[str | Path] = [caller, *["-DOPGEN_VALGRIND"] * valgrind]
    command: list[str | Path] = [toolchain.compiler, *toolchain.flags]
    if is_c:
        command += [*path.c_flags, "-pthread", "-iquote", source.parent, *main[1:]]
        if long_moves:
            _write_long_moves([*command, "-S", source], assembly, source)
        _run([*command, calls, assembly if long_moves else source, caller, "-o", program], source)
        return program
    shutil.copyfile(source, folder / "generated.rs")
    command += [calls, "--edition=2021", *path.rust_flags, *["--cfg=opgen_valgrind"] * valgrind]
    linker, main_object = c_compiler().compiler, folder / "main.o"
    _run([linker, "-O1", "-fPIC", "-c", *main, "-o", main_object], source)
    if long_moves:
        _write_long_moves([*command, "--emit=asm", "-Cpanic=abort"], assembly, source)
        # Only a panic would call into Rust's own libraries.
        options = ["-no-pie", "-Wl,--unresolved-symbols=ignore-all"]
        _run([linker, *options, assembly, main_object, "-o", program], source)
    else:
        _run([*command, f"-Clink-arg={main_object}", "-Clink-arg=-lc", "-o", program], source)
    return program


def _write_long_moves(command: Sequence[str | Path], assembly: Path, source: Path) -> None:
    _run([*command, "-o", assembly], source)
    assembly.write_bytes(_REGISTER_MOVE.sub(rb"{vex3} \g<0>", assembly.read_bytes()))


def _run(command: Sequence[str | Path], source: Path) -> None:
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise InputError(f"cannot run `{command[0]}`: {error.strerror}", "install it") from None
    if result.returncode:
        report = (result.stdout + result.stderr).strip()[:_LONGEST_REPORT]
        raise CheckError(f"it does not compile:\n{report}", "", Location(str(source)))
