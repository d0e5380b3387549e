"""How long kernels and loops take to prove, and whether the prover is complete and sound."""

import resource
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from random import Random
from time import process_time

from benchmarks.proofs import loops, moduli, mutants
from opgen.kernels.proofs.prover import Prover
from opgen.kernels.proofs.verdicts import Verdict
from opgen.library.curves.lone_fields import load_field

_TIMED = "p256 p384 p521 2^1023+1155 b233 b283 b571 ss97 t251-plus ss509 oef7 oef13"
_RING = """add sub neg halve mul square cube
    mul_unreduced square_unreduced add_unreduced sub_unreduced reduce"""
_MODULI = 200
_MUTATED_FIELDS, _MUTANTS_OF_A_FIELD = 52, 21


def times(names: Sequence[str]) -> bool:
    """CPU seconds with no cache. The memory is the most that the process has had so far."""
    print("| Field | Path/limb bits | Ring kernels | The others | MB |\n|---|---|---|---|---|")
    verdicts = set()
    for name in names or _TIMED.split():
        for build, F in moduli.builds(load_field(name)):
            prover, seconds = Prover(F), {True: 0.0, False: 0.0}
            for contract in sorted(F.contracts, key=lambda x: x.role not in _RING.split()):
                function, start = F.function(contract), process_time()
                verdicts.add(prover.finding(contract, function).verdict)
                seconds[contract.role in _RING.split()] += process_time() - start
            memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            row = f"| {name} | {build} | {seconds[True]:.2f} | {seconds[False]:.2f} | {memory} |"
            print(row, flush=True)
    return verdicts == {Verdict.PROVED}


def sweep(seeds: Sequence[str]) -> bool:
    tally = Counter[str]()
    for seed in map(int, seeds) if seeds else range(_MODULI):
        shape, field = moduli.draw(seed)
        for build, F in moduli.builds(field):
            for found in Prover(F, search=0).all_kernels():
                tally[found.verdict.value] += 1
                if found.verdict is not Verdict.PROVED:
                    print(seed, shape, field, build, found.name, *found.explanation(), flush=True)
    print(dict(tally), f"in {process_time():.0f} s")
    return tally.keys() == {"proved"}


def mutate(seeds: Sequence[str]) -> bool:
    tally = Counter[str]()
    for seed in map(int, seeds) if seeds else range(_MUTATED_FIELDS):
        rng, (shape, field) = Random(seed), moduli.draw(seed, scale=0.4)
        builds = list(moduli.builds(field))
        for _ in range(_MUTANTS_OF_A_FIELD):
            build, F = rng.choice(builds)
            trial = mutants.trial(F, rng)
            tally["falsely proved" if trial.is_falsely_proved else trial.verdict.value] += 1
            if trial.is_falsely_proved or trial.verdict is Verdict.UNDECIDED:
                print(seed, shape, build, trial.kernel, trial.verdict, trial.mutation, flush=True)
    print(dict(tally), f"in {process_time():.0f} s")
    return "falsely proved" not in tally


if __name__ == "__main__":
    jobs = {"times": times, "loops": loops.times, "sweep": sweep, "mutants": mutate}
    parser = ArgumentParser(prog="python -m benchmarks.proofs", description=__doc__)
    parser.add_argument("job", choices=jobs, nargs="?", default="times")
    parser.add_argument("only", nargs="*", help="curves, or seeds for sweep and mutants")
    arguments = parser.parse_args()
    sys.exit(not jobs[arguments.job](arguments.only))
