"""`--profile small` on the cores that it is for, under QEMU."""

import pytest

from benchmarks.microcontroller import firmware
from opgen.check.runner import Status
from opgen.codegen.request import Request
from opgen.library.curves import load_curve
from tests.check.machines import MACHINES, full
from tests.generated import run, write
from tests.tiny_curves import tiny_curve

FUNCTIONS = ("mul_bytes", "ecdh", "mul_base_bytes", "scalar_mul", "scalar_inverse")
CURVES = {
    "tiny": lambda: tiny_curve(1021, 1, 4),
    **{name: lambda name=name: load_curve(name) for name in ("p224", "k163", "ss47", "oef7")},
}


@pytest.mark.parametrize(
    ("curve", "machine", "language"),
    [
        *(full(x, m, "c") for x in CURVES if x != "tiny" for m in ("m0", "m4", "rv32")),
        *(full("tiny", machine, "rust") for machine in ("m0", "m4", "rv32")),
        *(full("tiny", machine, "c") for machine in ("m4", "m0-clang", "m4-clang")),
    ],
)
def test_values_are_right_and_traces_equal(
    curve, machine, language, monkeypatch, require, tmp_path
):
    MACHINES[machine].choose(monkeypatch, require, language)
    request = Request(CURVES[curve](), language, profile="small", only=FUNCTIONS)
    results = MACHINES[machine].check(write(request, tmp_path))
    statuses = [result.status for result in results]
    assert Status.FAILED not in statuses and statuses.count(Status.PASSED) >= 2, results


def test_the_firmware_exchanges_signs_and_verifies_with_umaal(require, tmp_path):
    require("arm-none-eabi-gcc", "qemu-arm")
    request = Request(load_curve("p256"), profile="small", only=firmware.FUNCTIONS)
    firmware.measure(write(request, tmp_path), ("arm-none-eabi-gcc", "-Os", "-mcpu=cortex-m4"))
    assert "umaal" in run("arm-none-eabi-objdump", "-d", tmp_path / "firmware.elf")
