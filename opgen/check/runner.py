"""Runs the suites on each path of an output, and then the constant-time check if asked."""

import pkgutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from importlib import import_module
from random import Random

from opgen.algebra.curve import Curve
from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.check import suites
from opgen.check.build import DISPATCH
from opgen.check.driver import Driver, OtherPath, started
from opgen.check.leaks import find_leaks
from opgen.check.outputs import Generated
from opgen.check.qemu import tracing
from opgen.check.stepping import is_stepped, stepping
from opgen.check.toolchains import (
    Toolchain,
    c_compiler,
    c_side,
    constant_time_toolchains,
    default_toolchain,
    machine_of,
)
from opgen.check.traces import Tracer
from opgen.check.trial import Reference, Trial
from opgen.errors import CheckError
from opgen.low import CpuPath
from opgen.words import count_of

_FIELD_SUITES = ["field", "formulas", "stored"]


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_CHECKED = "not checked"


@dataclass(frozen=True)
class Result:
    """`seconds` has the time of one call of each scalar multiplication."""

    check: str  # "values" or "constant time"
    path: str
    toolchain: str
    status: Status
    detail: str = ""
    seconds: Mapping[str, float] = field(default_factory=dict)


def run_suites(code: Driver, reference: Reference, is_thorough: bool = False) -> Trial:
    """Raises CheckError at the first wrong answer."""
    trial = Trial(code, reference, is_thorough)
    # The suites of many thousands of calls come last: the others explain a fault better.
    names = [found.name for found in pkgutil.iter_modules(suites.__path__)]
    names = names if isinstance(reference.subject, Curve) else _FIELD_SUITES
    for name in sorted(names, key=lambda name: name in ("stored", "exhaustive")):
        trial.rng = Random(name)
        import_module(f"{suites.__name__}.{name}").run(trial)
    return trial


def check(
    generated: Generated, constant_time: bool = False, emulator: Sequence[str] = ()
) -> Iterator[Result]:
    """Raises InputError if there is no compiler, or if its programs do not run."""
    manifest, language = generated.manifest, generated.manifest.language
    toolchain = replace(default_toolchain(language), emulator=tuple(emulator))
    machine, reference = machine_of(c_side(toolchain, language)), Reference(manifest.subject)
    for path in manifest.paths:
        is_foreign = path.target and path.target.architecture != machine.architecture
        if not (is_foreign and (emulator or machine.abi.byte_order != "little")):
            # Meanings in place of every instruction show nothing of another machine's time.
            lacking, is_timed = machine.lacks(path), constant_time and not is_foreign
            yield from _check_path(generated, path, toolchain, reference, lacking, is_timed)
    targets = {path.target.architecture for path in manifest.paths if path.needed and path.target}
    if manifest.dispatches and machine.architecture in targets:
        yield from _check_path(generated, DISPATCH, toolchain, reference, (), constant_time)


def _check_path(
    generated: Generated,
    path: CpuPath,
    toolchain: Toolchain,
    reference: Reference,
    lacking: Collection[str],
    constant_time: bool,
) -> Iterator[Result]:
    heading, language = (path.name, str(toolchain)), generated.manifest.language
    replaced = _replaced(path, lacking, "this CPU")
    with ExitStack() as stack:
        try:
            code = stack.enter_context(started(generated, path, toolchain, lacking))
            trial = run_suites(code, reference, is_thorough=True)
            trial.notes += [_choice(code, toolchain)] if path == DISPATCH else []
            result = _values(trial, heading, replaced, not replaced and not toolchain.emulator)
        except CheckError as error:
            status = Status.NOT_CHECKED if isinstance(error, OtherPath) else Status.FAILED
            result = Result("values", *heading, status, error.cause)
        yield result
        others = [toolchain] if toolchain.emulator else constant_time_toolchains(language)
        for other in others if constant_time else ():
            if result.status is not Status.PASSED:
                reason = "values are wrong" if result.status is Status.FAILED else result.detail
                yield Result("constant time", path.name, str(other), Status.NOT_CHECKED, reason)
            elif toolchain.emulator:
                yield check_traces(tracing(code, toolchain.emulator), trial, heading, replaced)
            else:
                yield check_time(generated, path, other, trial.samples)
        is_due = constant_time and result.status is Status.PASSED and not toolchain.emulator
        if is_due and is_stepped(_taken(code), lacking):
            notes = ["by single steps on this CPU"]
            yield check_traces(stepping(generated, path, toolchain), trial, heading, notes)


def _taken(code: Driver) -> CpuPath:
    return next(path for path in code.manifest.paths if path.name == code.path.split()[-1])


def _choice(code: Driver, toolchain: Toolchain) -> str:
    """Raises CheckError unless the program took the first path that its machine can run."""
    machine = machine_of(c_side(toolchain, code.manifest.language))
    best = next(
        path for path in code.manifest.paths if path.available.isdisjoint(machine.lacks(path))
    )
    if _taken(code) != best:
        raise CheckError(f"it takes the {_taken(code).name} path on a CPU for {best.name}")
    return f"this CPU takes {best.name}"


def _values(trial: Trial, heading: tuple[str, str], replaced: list[str], is_timed: bool) -> Result:
    manifest = trial.manifest
    seconds = {
        name: trial.code.time(name, *_typical_product(trial.curve))
        for name in manifest.algorithms.values()
        if trial.has(name) and is_timed
    }
    functions = count_of(len(trial.samples), "function")
    notes = [f"{trial.calls} calls of {functions}", *trial.notes, *replaced]
    untested = [name for name in manifest.functions if name not in trial.samples]
    notes += [f"no test for {', '.join(untested)}"] if untested else []
    status = Status.PASSED if trial.samples else Status.NOT_CHECKED
    return Result("values", *heading, status, "; ".join(notes), seconds)


def _typical_product(curve: Curve) -> tuple[bytes, bytes]:
    scalar = encode_scalar(curve, Random(0).randrange(curve.order))
    return scalar, encode_point(curve, curve.generator)


def check_time(
    generated: Generated, path: CpuPath, toolchain: Toolchain, samples: Mapping[str, list[bytes]]
) -> Result:
    """Calls each function but the `_vartime` ones, with its secret arguments marked undefined."""
    heading = ("constant time", path.name, str(toolchain))
    calls = {name: given for name, given in samples.items() if not name.endswith("_vartime")}
    if not calls:
        return Result(*heading, Status.NOT_CHECKED, "every function is `_vartime`")
    machine = machine_of(c_compiler())
    features = path.target.features if path.target else {}
    unknown = [name for name, feature in features.items() if not feature.valgrind]
    absent = [name for name in machine.lacks(path) if name not in unknown]
    try:
        leaks = find_leaks(generated, path, toolchain, calls, [*unknown, *absent])
    except CheckError as error:
        return Result(*heading, Status.NOT_CHECKED, error.cause)
    if leaks.functions:
        cause = f"a secret decides a branch or an address in {', '.join(leaks.functions)}"
        return Result(*heading, Status.FAILED, f"{cause}\n{leaks.report}")
    notes = [count_of(len(calls), "function"), "a planted leak was seen"]
    notes += [*_replaced(path, unknown, "Valgrind"), *_replaced(path, absent, "this CPU")]
    if leaks.has_long_moves:
        notes.append("with VMOVQ in its long encoding, as Valgrind lacks the short one")
    if skipped := [name for name in generated.manifest.functions if name not in calls]:
        notes.append(f"not covered: {', '.join(skipped)}")
    return Result(*heading, Status.PASSED, "; ".join(notes))


def check_traces(
    tracer: AbstractContextManager[Tracer],
    trial: Trial,
    heading: tuple[str, str],
    notes: Sequence[str] = (),
) -> Result:
    """Repeats the trial's calls, but for `_vartime` ones. `heading` is the path and the build."""
    result = partial(Result, "constant time", *heading)
    calls = {name: given for name, given in trial.variants.items() if not name.endswith("_vartime")}
    try:
        with tracer as running:
            found = running.compare(calls)
    except CheckError as error:
        return result(Status.NOT_CHECKED, "; ".join(filter(None, [error.cause, error.remedy])))
    if found.leaks:
        first, explanation = next(iter(found.leaks.items()))
        cause = f"a secret decides a branch or an address in {', '.join(found.leaks)}"
        return result(Status.FAILED, f"{cause}\nin {first} {explanation}")
    if not found.calls:
        return result(Status.NOT_CHECKED, "every function is `_vartime`")
    functions = count_of(len(found.calls), "function")
    total = f"equal traces in {sum(found.calls.values())} calls of {functions}"
    notes = [total, "a planted leak was seen", *notes]
    if skipped := [name for name in trial.manifest.functions if name not in found.calls]:
        notes.append(f"not covered: {', '.join(skipped)}")
    return result(Status.PASSED, "; ".join(notes))


def _replaced(path: CpuPath, lacking: Collection[str], whose: str) -> list[str]:
    names = ", ".join(name for name in path.features if name in lacking)
    return [f"with portable code in place of {names}, which {whose} lacks"] if names else []
