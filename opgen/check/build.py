"""Builds generated code, for one path and with one compiler, into a program that `Driver` runs."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgen.backends.emulation import Emulation
from opgen.backends.guards import path_macro, rust_attributes
from opgen.backends.templating import templates
from opgen.check.bare import libraries
from opgen.check.outputs import Generated
from opgen.check.toolchains import TEMPLATES, Toolchain, c_side, complaints
from opgen.codegen.files import constants_of
from opgen.errors import CheckError, Location
from opgen.files import read_text
from opgen.low import CpuPath
from opgen.low.targets.target import Feature

# In place of a path: the build of a `--dispatch` output as users make it, in which the CPU chooses.
DISPATCH = CpuPath("dispatch")

Command = list[str | Path]

# Registers from 16 up have only AVX-512's encoding.
_REGISTER_MOVE = re.compile(rb"\bvmovq\s+%?xmm(1[0-5]|\d), ?%?xmm(1[0-5]|\d)\b")


def build(
    generated: Generated,
    path: CpuPath,
    toolchain: Toolchain,
    folder: Path,
    valgrind: bool = False,
    caller: Path = TEMPLATES / "main.c",
    long_moves: bool = False,
    lacking: Collection[str] = (),
) -> Path:
    """The program, in `folder`. Raises CheckError if the code does not compile.

    The instructions of the `lacking` features are replaced by their meanings. `long_moves` gives
    each VMOVQ between registers the one encoding that Valgrind 3.19 can read.
    """
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    job = _Build(generated, path, toolchain, folder, valgrind, caller, long_moves, lacking)
    return job.c() if generated.manifest.language == "c" else job.rust()


def linked_alone(code: Generated, toolchain: Toolchain, folder: Path, names: Sequence[str]) -> Path:
    """These functions and what they need, from what `build` left in `folder` for an emulator.

    A system's C library is left out, since it is shared.
    """
    manifest, program = code.manifest, folder / "alone.exe"
    linker = c_side(toolchain, manifest.language)
    is_c = manifest.language == "c"
    roots = [manifest.functions[name].symbol if is_c else f"opgen_entry_{name}" for name in names]
    options = ["--gc-sections", "--build-id=none", "-e", roots[0], *(f"-u{x}" for x in roots)]
    hosted = ["-nostdlib", "-static", "-lgcc", "-Wl,--unresolved-symbols=ignore-all"]
    command = [*linker.own_command, "-x", "none", folder / ("code.o" if is_c else "code.a")]
    command += libraries((linker.compiler, *linker.flags)) if linker.is_bare else hosted
    if report := complaints([*command, f"-Wl,{','.join(options)}", "-o", program]):
        raise CheckError(f"it does not link:\n{report}", "", Location(str(code.source)))
    return program


@dataclass(frozen=True)
class _Build:
    generated: Generated
    path: CpuPath
    toolchain: Toolchain
    folder: Path
    valgrind: bool
    caller: Path
    long_moves: bool
    lacking: Collection[str]

    def c(self) -> Path:
        source, program = self.generated.source.resolve(), self.folder / "driver.exe"
        text, native = self._source("c")
        name = re.sub(r"[^\w.-]", "_", source.name, flags=re.ASCII)
        code = self._write("generated.c", f'#line 1 "{name}"\n{text}')
        common: Command = [*self._debugging(), "-iquote", source.parent]
        common += ["-pthread"] * ("<pthread.h>" in text)
        command = [*self.toolchain.command, *common, *native.c_flags]
        command += [f"-U{feature.macro}" for feature in self._rivals()]
        command += ["-DOPGEN_NO_DISPATCH"] * self._overrides_cpu
        command += ["-DOPGEN_VALGRIND"] * self.valgrind + ["-w"] * (native != self.path)
        compiled = self.folder / ("code.s" if self.long_moves else "code.o")
        self._run([*command, "-S" if self.long_moves else "-c", code, "-o", compiled])
        if self.long_moves:
            _lengthen_moves(compiled)
        # The object follows `-x none`, in case the flags name a language.
        calls = self._write("calls.c", self._render("calls.c"))
        inputs: Command = [calls, self.caller, "-x", "none", compiled]
        command = [*self.toolchain.own_command, *common, *self._caller_flags()]
        self._run([*command, *inputs, *self.toolchain.runtime, "-o", program])
        return program

    def rust(self) -> Path:
        program, caller = self.folder / "driver.exe", self.folder / "main.o"
        text, native = self._source("rs")
        self._write("generated.rs", text)
        command = [*self.toolchain.command, self._write("calls.rs", self._render("calls.rs"))]
        command += [f"-Ctarget-feature=-{feature.rust}" for feature in self._rivals()]
        command += ["--edition=2021", *native.rust_flags, *["--cfg=opgen_valgrind"] * self.valgrind]
        command += ["--cfg=opgen_no_dispatch"] * self._overrides_cpu
        linker = c_side(self.toolchain, "rust")
        c = [*linker.own_command, *self._debugging()]
        # Rust's linker knows nothing of the C compiler's sanitizers and object formats.
        plain = [*["-fPIC"] * (not linker.is_bare), "-fno-lto", "-fno-sanitize=all"]
        self._run([*c, *self._caller_flags(), *plain, "-c", self.caller, "-o", caller])
        if self.toolchain.emulator:
            # The C compiler links, as it knows the other machine's libraries.
            library = self.folder / "code.a"
            self._run([*command, "--crate-type=staticlib", "-Cpanic=abort", "-o", library])
            inputs: Command = [caller, library, *linker.runtime, "-Wl,--gc-sections"]
            self._run([*c, *inputs, "-o", program])
        elif self.long_moves:
            assembly = self.folder / "code.s"
            self._run([*command, "--emit=asm", "-Cpanic=abort", "-o", assembly])
            _lengthen_moves(assembly)
            # Only a panic would call into Rust's own libraries.
            options = ["-no-pie", "-Wl,--unresolved-symbols=ignore-all"]
            self._run([*c, *options, assembly, caller, "-o", program])
        else:
            self._run([*command, f"-Clink-arg={caller}", "-Clink-arg=-lc", "-o", program])
        return program

    @property
    def _overrides_cpu(self) -> bool:
        return self.generated.manifest.dispatches and self.path != DISPATCH

    def _source(self, suffix: str) -> tuple[str, CpuPath]:
        """The text to compile, and the path whose flags it needs."""
        name = "dispatch" if self.path == DISPATCH else "path"
        text = read_text(self.generated.source) + self._render(f"{name}.{suffix}")
        if self.path.available.isdisjoint(self.lacking):
            return text, self.path
        emulation, prefix = Emulation(self.path, self.lacking), self.generated.manifest.prefix
        text = emulation.c(text, prefix) if suffix == "c" else emulation.rust(text)
        return text, emulation.native

    def _rivals(self) -> list[Feature]:
        """A feature of each earlier path, lest flags such as `-march=native` choose that one."""
        paths, rivals = self.generated.manifest.paths, []
        for earlier in paths[: paths.index(self.path)] if self.path in paths else ():
            pairs = zip(earlier.features, earlier.details, strict=True)
            rivals += [feature for name, feature in pairs if name not in self.path.available][-1:]
        return rivals

    def _caller_flags(self) -> list[str]:
        flags = ["-DOPGEN_VALGRIND", "-UNVALGRIND"] * self.valgrind
        flags += ["-DOPGEN_TRACED"] * bool(self.toolchain.emulator)
        is_bare = c_side(self.toolchain, self.generated.manifest.language).is_bare
        return flags + ["-DOPGEN_BARE"] * is_bare

    def _debugging(self) -> list[str]:
        """Valgrind 3.19 cannot read clang's DWARF 5."""
        flags = c_side(self.toolchain, self.generated.manifest.language).flags
        return ["-gdwarf-4"] * (self.valgrind and any(flag.startswith("-g") for flag in flags))

    def _render(self, name: str) -> str:
        manifest = self.generated.manifest
        return (
            templates(TEMPLATES)
            .get_template(f"{name}.j2")
            .render(
                m=manifest,
                is_library=bool(self.toolchain.emulator),
                lengths=constants_of(manifest.subject),
                path_macro=path_macro,
                rust_attributes=rust_attributes,
            )
        )

    def _write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def _run(self, command: Sequence[str | Path]) -> None:
        if report := complaints(command):
            place = Location(str(self.generated.source))
            raise CheckError(f"it does not compile:\n{report}", "", place)


def _lengthen_moves(assembly: Path) -> None:
    assembly.write_bytes(_REGISTER_MOVE.sub(rb"{vex3} \g<0>", assembly.read_bytes()))
