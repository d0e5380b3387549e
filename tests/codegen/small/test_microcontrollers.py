"""`--profile small` on the cores that it is for, under QEMU."""

from dataclasses import replace
from random import Random

import pytest

from benchmarks.microcontroller import firmware
from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.check.driver import started
from opgen.check.qemu import tracing
from opgen.check.runner import Status
from opgen.check.toolchains import default_toolchain
from opgen.codegen.request import Request
from opgen.library.curves import load_curve
from tests.check.machines import MACHINES, full
from tests.generated import TOOLCHAINS, multiply, run, write
from tests.tiny_curves import tiny_curve

FUNCTIONS = ("mul_bytes", "ecdh", "mul_base_bytes", "scalar_mul", "scalar_inverse")


@pytest.mark.parametrize(
    ("machine", "language"),
    [full("m0", "c"), full("m4", "c"), full("m4-clang", "c"), full("m4", "rust")],
)
def test_check_passes_under_the_emulator(machine, language, monkeypatch, require, tmp_path):
    MACHINES[machine].choose(monkeypatch, require, language)
    request = Request(tiny_curve(1021, 1, 4), language, profile="small", only=FUNCTIONS)
    results = MACHINES[machine].check(write(request, tmp_path))
    assert {result.status for result in results} == {Status.PASSED}, results


@pytest.mark.full
@pytest.mark.parametrize("name", ["p256", "k163", "ss47", "oef7"])
def test_traces_are_equal_on_each_core(name, monkeypatch, require, tmp_path):
    curve = load_curve(name)
    generated = write(Request(curve, profile="small", only=("mul_bytes",)), tmp_path)
    scalars = (0, 2, curve.order - 1, Random(0).randrange(curve.order))
    points = [curve.group.multiply(i, curve.generator) for i in range(1, 5)]
    calls = [
        (encode_scalar(curve, k), encode_point(curve, P))
        for k, P in zip(scalars, points, strict=True)
    ]
    for core, position in (("m0", -1), ("m4", 0), ("rv32", -1)):
        MACHINES[core].choose(monkeypatch, require)
        emulator = (MACHINES[core].emulator,)
        toolchain = replace(default_toolchain("c"), emulator=emulator)
        path = generated.manifest.paths[position]
        with started(generated, path, toolchain) as code, tracing(code, emulator) as tracer:
            product = curve.group.multiply(scalars[-1], points[-1])
            assert multiply(code, scalars[-1], points[-1]) == product
            comparison = tracer.compare({"mul_bytes": calls})
        assert (comparison.leaks, comparison.calls) == ({}, {"mul_bytes": 4}), core


def test_the_umaal_path_is_checked_on_any_computer(require, tmp_path):
    require("gcc")
    request = Request(tiny_curve(251, a4=-3), profile="small", only=("fe_mul", "fe_add"))
    generated = write(request, tmp_path)
    path = generated.manifest.paths[0]
    with started(generated, path, TOOLCHAINS["quick"], ["dsp"]) as code:
        field = request.curve.field
        assert code.path == "umaal" and code.call("fe_mul", field(200), field(3)) == field(98)


def test_the_firmware_exchanges_signs_and_verifies_with_umaal(require, tmp_path):
    require("arm-none-eabi-gcc", "qemu-arm")
    request = Request(load_curve("p256"), profile="small", only=firmware.FUNCTIONS)
    firmware.measure(write(request, tmp_path), ("arm-none-eabi-gcc", "-Os", "-mcpu=cortex-m4"))
    assert "umaal" in run("arm-none-eabi-objdump", "-d", tmp_path / "firmware.elf")
