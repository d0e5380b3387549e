"""A whole program with P-256's ECDH and ECDSA, whose results are checked."""

import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random

from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.check import bare
from opgen.check.binaries import stored_bytes
from opgen.check.outputs import Generated
from opgen.check.toolchains import TEMPLATES

FUNCTIONS = (
    *("ecdh", "mul_base_bytes", "mul_add_bytes_vartime", "scalar_reduce_bytes"),
    *("scalar_add", "scalar_mul", "scalar_inverse", "scalar_is_zero", "scalar_equal"),
)
_SOURCES = (Path(__file__).with_name("main.c"), Path(__file__).parents[2] / "examples/firmware.c")
_SECTIONS = ("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections")


@dataclass(frozen=True)
class Firmware:
    """In bytes. The code includes ECDSA, the harness and what it takes from the C library."""

    code: int
    stacks: tuple[int, ...]  # of ECDH, signing and verifying


def measure(generated: Generated, compiler: tuple[str, ...]) -> Firmware:
    folder, curve = generated.source.parent, generated.manifest.curve
    program, group, n = folder / "firmware.elf", curve.group, curve.order
    sources = [f"-I{folder}", f"-I{TEMPLATES}", generated.source, *_SOURCES]
    link = [*compiler, *_SECTIONS, *sources, *bare.runtime(compiler), "-o", program]
    subprocess.run(link, check=True)

    rng = Random(0)
    key, digest, nonce, other = (rng.randrange(1, n) for _ in range(4))
    points = [group.multiply(k, curve.generator) for k in (key, other, key * other, nonce)]
    given = [encode_scalar(curve, k) for k in (key, digest, nonce)]
    given += [encode_point(curve, point) for point in points[:2]]
    run = subprocess.run(["qemu-arm", program], input=b"".join(given), capture_output=True)
    *words, results = struct.unpack("<6I96s", run.stdout)

    shared, r = (int(point[0]) for point in points[2:] if point)
    wanted = (shared, r % n, (digest + r * key) * pow(nonce, -1, n) % n)
    if any(words[:3]) or results != b"".join(x.to_bytes(32) for x in wanted):
        raise AssertionError("the firmware's results are wrong")
    return Firmware(stored_bytes(program), tuple(words[3:]))
