"""Generates several algorithms into one output, and calls them."""

from contextlib import contextmanager

from opgen.check.build import build
from opgen.check.driver import Driver
from opgen.check.outputs import find_outputs
from opgen.check.toolchains import Toolchain, fastest_path
from opgen.codegen.algorithms.registry import algorithms
from opgen.codegen.generate import generate
from opgen.codegen.request import Request

PAPER_ALGORITHMS = [
    *("wnaf", "halve-and-add", "montgomery-halving", "triple-and-add", "third-and-add"),
    *("parallel-halve", "parallel-montgomery", "parallel-third", "double-base", "cyclic-window"),
    *("tau-smart", "tau-naf", "tau-window", "tau-low-memory", "tau-sqrt-memory"),
    "tau-fixed-window",
]
STRICT = ("-std=c11", "-Wall", "-Wextra", "-Werror")
CHECKED = {
    "c": Toolchain("gcc", (*STRICT, "-fsanitize=address,undefined", "-fno-sanitize-recover=all")),
    "rust": Toolchain("rustc", ("-Dwarnings",)),
}
QUICK = {
    "c": Toolchain("gcc", STRICT),
    "rust": Toolchain("rustc", ("-Dwarnings", "-Copt-level=1", "-Coverflow-checks")),
}


def applicable(curve, option=None):
    named = (algorithms()[name] for name in PAPER_ALGORITHMS)
    return [a.name for a in named if not a.unmet(curve) and option in (None, *a.options)]


def written(curve, language, names, folder, only=(), **options):
    request = Request(curve, language, algorithms=tuple(names), only=only, **options)
    for name, text in generate(request).files.items():
        (folder / name).write_text(text)
    return find_outputs(folder)[0]


@contextmanager
def running(generated, toolchains, folder):
    """On the fastest path that this CPU has."""
    manifest = generated.manifest
    path = fastest_path(manifest.paths)
    program = build(generated, path, toolchains[manifest.language], folder / "build")
    with Driver(manifest, program) as code:
        yield code
