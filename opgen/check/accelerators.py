"""`opgen check` on Verilog."""

from collections.abc import Iterator

from opgen.check.outputs import Generated
from opgen.check.runner import Result, Status
from opgen.check.simulation import simulate, simulator_named
from opgen.codegen.hardware.cases import reference_cases
from opgen.errors import CheckError

_PATH = "simulated"


def check(generated: Generated, constant_time: bool, simulator_name: str) -> Iterator[Result]:
    """The testbench fails on any count of cycles but the stated one, so time is always checked."""
    simulator = simulator_named(simulator_name)
    cases = reference_cases(generated.manifest, is_thorough=True)
    heading = (_PATH, simulator.name)
    try:
        cycles = simulate(generated, cases, simulator)
    except CheckError as error:
        yield Result("values", *heading, Status.FAILED, error.cause)
        return
    notes = {name: _note(name, counts) for name, counts in cycles.items()}
    status = Status.PASSED if all(cycles.values()) else Status.NOT_CHECKED
    yield Result("values", *heading, status, "; ".join(notes.values()))
    if constant_time:
        fixed = [name for name in cycles if cycles[name] and not name.endswith("_vartime")]
        detail = f"the same cycles for each input of {', '.join(fixed)}"
        if fixed:
            yield Result("constant time", *heading, Status.PASSED, detail)
        else:
            yield Result("constant time", *heading, Status.NOT_CHECKED, "no operation promises it")


def _note(name: str, cycles: list[int]) -> str:
    if not cycles:
        return f"{name}: no input was found"
    span = " to ".join(f"{n:,}" for n in sorted({min(cycles), max(cycles)}))
    return f"{name}: {len(cycles)} cases of {span} cycles"
