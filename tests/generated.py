"""Generates code for a request, compiles it, and calls it.

with compiled(Request(curve), tmp_path) as code:
    assert multiply(code, 5, curve.generator) == curve.group.multiply(5, curve.generator)
"""

import json
import subprocess
from pathlib import Path

import pytest

from opgen.algebra.encoding import decode_point, encode_point, encode_scalar
from opgen.check.build import build
from opgen.check.driver import Driver
from opgen.check.outputs import find_outputs
from opgen.check.runner import run_suites
from opgen.check.toolchains import Toolchain, c_compiler, machine_of, missing_features
from opgen.check.trial import Reference
from opgen.codegen.generate import generate
from opgen.kernels.wide.x86 import IFMA
from opgen.low import Failure

STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")
SANITIZE = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
TOOLCHAINS = {
    "quick": Toolchain("gcc", ("-std=c11", "-O0", *STRICT)),
    "gcc": Toolchain("gcc", ("-std=c11", "-O2", *STRICT)),
    "clang": Toolchain("clang", ("-std=c11", "-O2", *STRICT)),
    "sanitizers": Toolchain("gcc", ("-std=c11", "-O1", *STRICT, *SANITIZE)),
    "c++": Toolchain("g++", ("-x", "c++", "-O0", *STRICT)),
    "no-int128": Toolchain("gcc", ("-std=c11", "-O1", "-U__SIZEOF_INT128__", *STRICT)),
    "rust": Toolchain("rustc", ("-Copt-level=2",)),
    "rust-debug": Toolchain("rustc", ("-Copt-level=0",)),
}


def language_of(toolchain):
    return "rust" if toolchain.startswith("rust") else "c"


def write(request, folder):
    """What `opgen check` finds after the request's files are written to `folder`."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    files = generate(request).files
    for name, text in files.items():
        Path(folder, name).write_text(text)
    return find_outputs(Path(folder, list(files)[-1]))[0]


def start(generated, toolchain="quick", path=-1):
    """A driver on one path, given by its position: 0 is the fastest, and -1 the portable one.

    One for another architecture runs by its meanings, and so does IFMA where it is lacking.
    """
    chosen = generated.manifest.paths[path]
    missing = missing_features(chosen)
    if (
        missing
        and chosen != IFMA
        and chosen.target.architecture == machine_of(c_compiler()).architecture
    ):
        pytest.skip(f"this CPU lacks {', '.join(missing)}")
    folder = generated.source.parent / f".{toolchain}-{chosen.name}"
    lacking = machine_of(c_compiler()).lacks(chosen) if missing else ()
    program = build(generated, chosen, TOOLCHAINS[toolchain], folder, lacking=lacking)
    return Driver(generated.manifest, program)


def compiled(request, folder, toolchain="quick", path=-1):
    return start(write(request, folder), toolchain, path)


def passes_suites(code, reference=None):
    """The tests of `opgen check`, which must reach every function."""
    trial = run_suites(code, reference or Reference(code.manifest.subject))
    assert trial.samples.keys() == code.manifest.functions.keys()


def multiply(code, k, point, function="mul_bytes"):
    """The product as a point, or the failure."""
    curve = code.manifest.curve
    result = code.call(function, encode_scalar(curve, k), encode_point(curve, point))
    return result if isinstance(result, Failure) else decode_point(curve, result)


def vectors(reference, name):
    return json.loads((reference / "vectors" / f"{name}.json").read_text())


def vector_point(curve, pair):
    return pair and tuple(curve.field(int(x, 16)) for x in pair)


def run(*command, cwd=None):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=cwd)
    assert result.returncode == 0, (result.stdout + result.stderr)[:6000]
    return result.stdout
