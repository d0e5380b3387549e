"""What generated code takes on another machine: code size, stack and instructions, under QEMU."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.bench.measure import typical_arguments
from opgen.check.binaries import stored_bytes
from opgen.check.build import linked_alone
from opgen.check.driver import Driver, started
from opgen.check.outputs import Generated
from opgen.check.qemu import tracing
from opgen.check.toolchains import c_side, default_toolchain, machine_of
from opgen.codegen.manifest import Manifest

_VARIABLE_TIME_SAMPLES = 4
_SECTIONS = ("-ffunction-sections", "-fdata-sections")  # so that the linker drops what is unused
# The arguments of functions on bytes: k is a scalar, P a point, and x a coordinate.
_ON_BYTES = {
    "mul_base_bytes": "k",
    "mul_add_bytes_vartime": "kkP",
    "ecdh": "kP",
    "ecdh_cofactor": "kP",
    "xdh": "xx",
    "tate_bytes": "PP",
    "eta_t_bytes": "PP",
}
_OTHERS = ("scalar_mul", "scalar_inverse", "fe_mul", "fe_square", "fe_cube", "fe_inverse")


@dataclass(frozen=True)
class Use:
    """`code_bytes` is that of the function linked alone. Instructions are a mean."""

    name: str
    function: str
    code_bytes: int
    stack_bytes: int
    instructions: int


@dataclass(frozen=True)
class Footprint:
    curve: str
    language: str
    path: str
    toolchain: str
    total_code_bytes: int
    results: list[Use]


def measure(generated: Generated, emulator: Sequence[str]) -> Iterator[Footprint]:
    """Of each path that the emulated CPU can run."""
    manifest, language = generated.manifest, generated.manifest.language
    named = replace(default_toolchain(language), emulator=tuple(emulator))
    toolchain = replace(named, flags=named.flags + _SECTIONS * (language == "c"))
    machine = machine_of(c_side(toolchain, language))
    shapes = dict.fromkeys(manifest.algorithms.values(), "kP") | _ON_BYTES
    names = [x for x in (*shapes, *manifest.formulas, *_OTHERS) if x in manifest.functions]
    for path in manifest.paths:
        if not set(path.features).isdisjoint(machine.lacks(path)):
            continue
        with started(generated, path, toolchain) as code, tracing(code, emulator) as tracer:
            folder, uses = code.program.parent, []
            for name in names:
                size = stored_bytes(linked_alone(generated, toolchain, folder, [name]))
                costs = [tracer.cost(name, given) for given in _samples(code, name, shapes)]
                stack = max(cost.stack_bytes for cost in costs)
                instructions = sum(cost.instructions for cost in costs) // len(costs)
                uses.append(Use(name, manifest.functions[name].symbol, size, stack, instructions))
            total = stored_bytes(linked_alone(generated, toolchain, folder, [*manifest.functions]))
        yield Footprint(manifest.subject.name, language, path.name, str(named), total, uses)


def _samples(code: Driver, name: str, shapes: dict[str, str]) -> Iterator[list[bytes]]:
    manifest, rng = code.manifest, Random(0)
    for _ in range(_VARIABLE_TIME_SAMPLES if name.endswith("_vartime") else 1):
        if name in shapes:
            yield [_encoded(manifest, kind, rng) for kind in shapes[name]]
        else:
            yield code.packed(name, typical_arguments(manifest, name))


def _encoded(manifest: Manifest, kind: str, rng: Random) -> bytes:
    curve = manifest.curve
    if kind == "k":
        return encode_scalar(curve, rng.randrange(1, curve.order))
    if kind == "P":
        return encode_point(curve, curve.generator)
    return rng.randbytes(curve.field.byte_length)
