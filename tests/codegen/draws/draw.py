"""One draw: opgen refuses it, or its code is right on every point and scalar.

`python -m tests.codegen.draws.draw FIRST COUNT` runs many, and prints a line for each.
"""

import json
import os
import signal
import sys
import tempfile
import time
import traceback
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from unittest.mock import patch

from opgen.codegen import generate as driver
from opgen.codegen.algorithms.registry import algorithms
from opgen.codegen.options import GenerateOptions
from opgen.codegen.request import read_request
from opgen.codegen.selection import candidates
from opgen.codegen.selection.pins import coordinates_key
from opgen.codegen.selection.workload import WINDOWED
from opgen.codegen.self_check import WrongOutput
from opgen.errors import OpgenError
from opgen.kernels.runtime import runtime_for
from opgen.library.inputs import load_formulas
from tests.codegen.draws.curves import draw_curve
from tests.codegen.draws.inputs import from_efd, from_library
from tests.codegen.draws.judge import Code, judge

_PATIENCE = 20  # in seconds of CPU time
# With all prices equal, the user's formulas win.
COSTS = ["", "I=0", "S=0.1,D=0,A=0", *["I=1000,M=0,S=0,C=0,D=0,A=0,N=0,K=0"] * 3]


@cache
def _runtime_once(field, options):
    """Specialising a field's kernels is the dearest part of a draw, and is the same in each."""
    runtime = runtime_for(field, options)
    return replace(runtime, kernels=cache(runtime.kernels))


def _request(rng, curve, folder, efd):
    family, inputs = curve.family, []
    entries = curve.entries(family.model or None)
    if family.efd and efd and (not family.model or rng.random() < 0.4):
        inputs, names = from_efd(curve, rng, folder, efd)
        entries = curve.entries(load_formulas(inputs[:1])[0].model.name, names)
    elif family.model and rng.random() < 0.6:
        inputs, entries = from_library(curve, rng, folder)
    (folder / "tiny.json").write_text(json.dumps(entries))
    options = GenerateOptions(str(folder / "tiny.json"), inputs=tuple(inputs), limb_bits=32)
    request = read_request(options)
    # An input whose assumptions the curve fails would only end the draw.
    formulas = tuple(formula for formula in request.inputs if request.curve.admits(formula))
    able = [
        name for name, x in algorithms().items() if name != "atomic" and not x.unmet(request.curve)
    ]
    chosen = (rng.choice(able),) if rng.random() < 0.6 else ()
    # A lock can name any coordinates, which puts the user's to the test even where they are dear.
    pinned = {coordinates_key(WINDOWED.name): formulas[0].space.name} if formulas else None
    cost = rng.choice(COSTS)
    return replace(request, inputs=formulas, algorithms=chosen, cost=cost, pinned=pinned)


def run_draw(seed, folder, efd):
    """What became of it, in words. Raises if opgen is wrong or crashes."""
    rng = Random(seed)
    curve = draw_curve(rng, full_torsion=rng.random() < 0.12)
    family = curve.family.model or curve.family.efd or "weierstrass"
    title = f"{family} q={curve.group.field.size} n={curve.order} h={curve.cofactor}"
    try:
        request = _request(rng, curve, folder, efd)
        # A search for formulas takes longer than all the rest, so few draws have one.
        search = candidates.searched_formulas if seed % 20 == 19 else lambda *_: ()
        with (
            patch.object(driver, "runtime_of", _runtime_once),
            patch.object(candidates, "searched_formulas", search),
        ):
            output = driver.generate(request)
    except WrongOutput:
        raise
    except OpgenError as error:
        return f"refused {title}: {error.cause}"
    judge(Code(output.files, curve, folder), curve, output.manifest.algorithms.values())
    coordinates = output.pins[coordinates_key(WINDOWED.name)]
    return f"right {title}: {', '.join(output.manifest.algorithms)} in {coordinates}"


def _give_up(*_):
    raise TimeoutError(f"no answer in {_PATIENCE} seconds")


def main(first, count):
    efd = Path(os.environ["OPGEN_REFERENCE"], "efd")
    signal.signal(signal.SIGVTALRM, _give_up)
    failures = 0
    for seed in range(first, first + count):
        start = time.process_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, _PATIENCE)
        with tempfile.TemporaryDirectory() as folder:
            try:
                outcome = run_draw(seed, Path(folder), efd)
            except Exception:
                outcome, failures = f"FAILED\n{traceback.format_exc(limit=-4)}", failures + 1
        print(f"{seed} {time.process_time() - start:.2f}s {outcome}", flush=True)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return failures


if __name__ == "__main__":
    sys.exit(1 if main(*map(int, sys.argv[1:])) else 0)
