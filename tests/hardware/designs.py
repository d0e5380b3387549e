"""Generates accelerators, and simulates them on given cases."""

import subprocess

from opgen.check.outputs import find_outputs
from opgen.check.simulation import SIMULATORS, simulate
from opgen.codegen.generate import generate
from opgen.codegen.hardware.cases import Case, point_operands
from opgen.codegen.request import Request
from opgen.files import write_files


def design(curve, folder, **options):
    return written(Request(curve=curve, lang="verilog", **options), folder)


def written(request, folder):
    write_files({folder / name: text for name, text in generate(request).files.items()})
    return find_outputs(folder / f"{request.name}.v")[0]


def run(generated, name, cases, simulator="icarus"):
    """The cycles of each case. Raises CheckError on a wrong answer."""
    return simulate(generated, {name: list(cases)}, SIMULATORS[simulator])[name]


def multiple(curve, k, point, product):
    return Case(f"k = {k}", point_operands(curve, point), point_operands(curve, product), k)


def every_scalar(curve):
    """All that fit the port, and then the neutral element."""
    group, product = curve.group, curve.group.neutral
    for k in range(1 << curve.order.bit_length()):
        yield multiple(curve, k, curve.generator, product)
        product = group.add(product, curve.generator)
    yield multiple(curve, 3, group.neutral, group.neutral)


def assert_lint_is_clean(generated):
    command = ["verilator", "--lint-only", "-Wall", "--default-language", "1364-2005"]
    done = subprocess.run([*command, generated.source], capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
