"""Makes a tracer of QEMU, by a plugin."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from opgen.check.driver import Driver
from opgen.check.toolchains import TEMPLATES, complaints
from opgen.check.traces import Tracer
from opgen.errors import CheckError

# QEMU 9 refuses the first version of its interface, and earlier ones the second. The plugin uses
# what both have.
_INTERFACES = (1, 2)


@contextmanager
def tracing(code: Driver, emulator: Sequence[str]) -> Iterator[Tracer]:
    """Starts the driver's program again. The variable also reaches a QEMU inside a script."""
    compiler = next(filter(shutil.which, ("cc", "gcc", "clang")), None)
    if not compiler:
        raise CheckError("traces need a C compiler for this computer", "install one as `cc`")
    plugin, refusals = code.program.with_name("plugin.so"), []
    setting = "QEMU_PLUGIN=file=" + str(plugin).replace(",", ",,")
    for version in _INTERFACES:
        flags = ["-O2", "-shared", "-fPIC", f"-DINTERFACE={version}"]
        if report := complaints([compiler, *flags, TEMPLATES / "qemu_plugin.c", "-o", plugin]):
            raise CheckError(f"`{compiler}` cannot build the plugin for QEMU:\n{report}")
        try:
            traced = Driver(code.manifest, code.program, ["env", setting, *emulator], code.abi)
        except CheckError as error:
            refusals.append(error.cause)
            continue
        with traced:
            yield Tracer(traced)
        return
    raise CheckError(f"the emulator refuses the plugin that traces: {refusals[0]}")
