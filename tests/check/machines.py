"""Cross builds, each with its emulator."""

from dataclasses import dataclass

import pytest

from opgen.check.runner import check
from tests.low.harness import require_rust_target


@dataclass(frozen=True)
class Cross:
    cc: str
    emulator: str
    rust_target: str

    def choose(self, monkeypatch, require, language="c", level="-Os"):
        """Sets the variables as a user would."""
        require(self.cc.split()[0], self.emulator, *["ld.lld"] * ("clang" in self.cc))
        monkeypatch.setenv("CC", self.cc)
        monkeypatch.setenv("CFLAGS", level)
        monkeypatch.setenv("RUSTFLAGS", f"--target={self.rust_target} -Copt-level={level[2:]}")
        if language == "rust":
            require("rustc")
            require_rust_target(self.rust_target)

    def check(self, generated, constant_time=True):
        return list(check(generated, constant_time, [self.emulator]))


MACHINES = {
    "m0": Cross("arm-none-eabi-gcc -mcpu=cortex-m0", "qemu-arm", "thumbv6m-none-eabi"),
    "m4": Cross("arm-none-eabi-gcc -mcpu=cortex-m4", "qemu-arm", "thumbv7em-none-eabi"),
    "m0-clang": Cross("clang --target=thumbv6m-none-eabi", "qemu-arm", "thumbv6m-none-eabi"),
    "m4-clang": Cross("clang --target=thumbv7em-none-eabi", "qemu-arm", "thumbv7em-none-eabi"),
    "rv32": Cross(
        "clang --target=riscv32 -march=rv32imc -mno-relax",
        "qemu-riscv32",
        "riscv32imc-unknown-none-elf",
    ),
    "aarch64": Cross("aarch64-linux-gnu-gcc -static", "qemu-aarch64", "aarch64-unknown-linux-gnu"),
}


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)
