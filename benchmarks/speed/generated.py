"""opgen's own contestants: generated code behind an adapter, for one path and one compiler."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, reduce
from hashlib import sha256
from operator import add, mul
from pathlib import Path

from benchmarks.speed.build import (
    HERE,
    adapter,
    c_compilers,
    c_library,
    kept,
    rust_library,
    version_of,
)
from benchmarks.speed.contest import Contestant
from benchmarks.speed.machine import Instructions
from benchmarks.speed.work import Batch, Multiplication, Product, Products, Work, Xdh
from opgen.backends import print_c, print_rust
from opgen.codegen.algorithms.registry import algorithms
from opgen.codegen.generate import generate
from opgen.codegen.manifest import read_manifest
from opgen.codegen.request import Request
from opgen.kernels.interface import Kernels
from opgen.kernels.runtime import runtime_for
from opgen.low import CpuPath, Routine, Value, define, link

RUST = "rustc"


@dataclass(frozen=True)
class Subject:
    """A piece of work as opgen does it. The algorithm "" is the default one."""

    work: Work
    algorithm: str = ""

    @property
    def function(self) -> str:
        is_vartime = self.algorithm and not algorithms()[self.algorithm].constant_time
        return "mul_bytes_vartime" if is_vartime else "mul_bytes"

    @property
    def paths(self) -> tuple[CpuPath, ...]:
        if isinstance(self.work, Product):
            return runtime_for(self.work.field).paths
        return read_manifest(_sources(self, "c")["subject.c"], Path("subject.c")).paths

    def _adapter(self, suffix: str) -> str:
        if not isinstance(self.work, Xdh):
            return adapter(f"generated_{self.work.kind}.{suffix}").replace("ENTRY", self.function)
        text = adapter(f"generated_mul.{suffix}").replace("ENTRY", "xdh")
        return re.sub("(SCALAR|POINT)_BYTES", "FIELD_BYTES", text)

    def contestant(self, path: CpuPath, compiler: str, native: Instructions | None) -> Contestant:
        """Built for the whole CPU, whose best path this is, or with the path's own flags."""
        main = self._adapter("rs" if compiler == RUST else "c")

        def make(folder: Path) -> None:
            if compiler == RUST:
                built = rust_library(_sources(self, "rust"), main, (native or path).rust_flags)
            else:
                files = {**_sources(self, "c"), "main.c": main}
                built = c_library(compiler, files, (native or path).c_flags)
            shutil.copy(built, folder / "library.so")

        library = kept(
            (_sources_digest(), self, main, path.name, version_of(compiler), native), make
        )
        return Contestant(f"{path.name} {compiler}", library, self.work.cases)


def one_by_one(work: Batch, instructions: Instructions) -> list[Contestant]:
    """The peer of a batch that no library has: opgen's own single multiplication."""
    subject = Subject(Multiplication(work.name))
    path = next(x for x in subject.paths if not instructions.missing(x.rust_features))
    builds = (subject.contestant(path, compiler, instructions) for compiler in c_compilers())
    return [Contestant("opgen, one by one", build.file, build.cases) for build in builds]


@cache
def _sources_digest() -> str:
    """Of all that generated code depends on, so that an unchanged row is not generated again."""
    root = HERE.parent.parent
    files = sorted(x for name in ("opgen", "formulas") for x in (root / name).rglob("*.*"))
    texts = (x.read_bytes() for x in files if x.is_file() and x.suffix != ".pyc")
    return sha256(b"".join(texts)).hexdigest()


def subjects_for(work: Work) -> list[Subject]:
    if not (isinstance(work, Multiplication) and work.any_algorithm):
        return [Subject(work)]
    usable = (name for name, algorithm in algorithms().items() if not algorithm.unmet(work.curve))
    return [Subject(work, name) for name in usable if not name.startswith("parallel")]


@cache
def _sources(subject: Subject, language: str) -> Mapping[str, str]:
    work = subject.work
    if isinstance(work, Product):
        return _kernel_sources(work, language)
    request = Request(
        work.curve,
        language,
        algorithms=(subject.algorithm,) if subject.algorithm else (),
        prefix="subject",
        only=tuple(name.replace("ENTRY", subject.function) for name in work.functions),
        **work.options,
    )
    return generate(request).files


def _in_lanes(work: Products, F: Kernels) -> Routine:
    def chain(x: Value, factor: Value) -> Value:
        return reduce(mul, [factor] * work.links, x)

    def body(a: Value, b: Value) -> Value:
        starts, lanes = work.starts(a, b), F.lanes
        if not lanes:
            return reduce(add, (chain(x, b) for x in starts))
        factor = lanes.pack(*[b] * lanes.count)
        vectors = (lanes.pack(*starts[i : i + lanes.count]) for i in range(0, 4, lanes.count))
        return reduce(add, (x for each in vectors for x in lanes.unpack(chain(each, factor))))

    return define("chains", dict.fromkeys("ab", F.Element), body)


def _kernel_sources(work: Product, language: str) -> dict[str, str]:
    """Not every field of the table has a curve, so these come straight from the printers."""
    runtime = runtime_for(work.field)
    units = {}
    for path in runtime.paths:
        kernels = runtime.kernels(path)
        product = _in_lanes(work, kernels) if isinstance(work, Products) else kernels.mul
        units[path] = link(
            {"mul": product, "from_bytes": kernels.from_bytes, "to_bytes": kernels.to_bytes}
        )
    if language == "rust":
        printed = print_rust(units)
        return {"subject.rs": printed.declarations + printed.definitions}
    printed = print_c(units, "subject")
    return {
        "subject.h": printed.declarations,
        "subject.c": '#include "subject.h"\n' + printed.definitions,
    }
