"""The builds in which fields of large characteristic are tested."""

import pytest

from opgen.kernels.runtime import FieldOptions, runtime_for
from tests.kernels.harness import CompiledField

# Path, toolchain and limb width.
BUILDS = [
    ("adx", "gcc", 64),
    ("portable", "clang", 32),
    ("adx", "rust", 64),
    ("portable", "no-int128", 64),
    ("adx", "clang", 64),
    ("portable", "rust", 64),
    ("portable", "g++", 64),
    ("adx", "sanitizers", 64),
    ("portable", "rust", 32),
    ("adx", "rust-release", 64),
    ("portable", "gcc", 64),
]


def sampled(names, each=1):
    """Every name with every build, of which the default run takes `each` in rotation."""
    return [
        pytest.param(
            name, *build, marks=[pytest.mark.full] * ((j - i * each) % len(BUILDS) >= each)
        )
        for i, name in enumerate(names)
        for j, build in enumerate(BUILDS)
    ]


def compiled(field, path, toolchain, bits, folder):
    options = FieldOptions(limb_bits=bits)
    if len(runtime_for(field, options).paths) == 1:
        path = "portable"
    return CompiledField(field, path, toolchain, folder, options)
