"""Batches of every length around a group's, with edge scalars and bad points in every place."""

from collections.abc import Sequence

from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.check.suites.encodings import bad_points
from opgen.check.suites.multiplications import edge_cases
from opgen.check.trial import Trial
from opgen.codegen.features.batch import GROUP
from opgen.low import Failure

NAME = "mul_bytes_batch"

# A scalar and a point, with their product or its failure.
Item = tuple[bytes, bytes, bytes | Failure]


def run(trial: Trial) -> None:
    if not trial.has(NAME):
        return
    curve, multiple, rng = trial.curve, trial.reference.multiple, trial.rng

    def item(k: int, base: int) -> Item:
        points = (encode_point(curve, multiple(x)) for x in (base, k * base))
        return encode_scalar(curve, k), next(points), next(points)

    # Long scalars whose products are small multiples, which cost the reference nothing.
    bases = [b for b in range(1000, 1000 + 2 * GROUP) if b % curve.order]
    typical = [item((2 + b % 5) * pow(b, -1, curve.order) % curve.order, b) for b in bases]
    edges = [item(k, base) for k, base in edge_cases(trial)]
    one = encode_scalar(curve, 1)
    bad: list[Item] = [(one, data, failure) for data, failure in bad_points(trial)]
    trial.samples[NAME] = _expect(trial, (2 * typical)[: GROUP + 1])
    for batch in (trial.samples[NAME], _expect(trial, (2 * typical)[::-1][: GROUP + 1])):
        trial.variants[NAME][tuple(batch)] = None
    for count in (0, 1, GROUP - 1, 2 * GROUP):
        _expect(trial, rng.choices(typical, k=count))
    _expect(trial, rng.sample(edges, len(edges)) + rng.choices(edges, k=-len(edges) % GROUP))
    for is_reversed in (False, True):
        # The first and the last failure differ, and the good points fall anywhere among them.
        mixed = sorted(bad, key=lambda item: str(item[2]), reverse=is_reversed)
        for good in rng.choices(typical + edges, k=GROUP):
            mixed.insert(rng.randint(0, len(mixed)), good)
        _expect(trial, mixed)


def _expect(trial: Trial, items: Sequence[Item]) -> list[bytes]:
    """In C, also with the results in place of the points. It returns the packed arguments."""
    scalars, points = (b"".join(item[i] for item in items) for i in (0, 1))  # type: ignore[misc]
    count = trial.code.layouts.pack("size", len(items))
    wanted = [bytes(len(point)) if isinstance(x, Failure) else x for _, point, x in items]
    first = next((x for *_, x in items if isinstance(x, Failure)), None)
    arguments = [scalars, points, count]
    for aliases in ({}, {0: 2}) if trial.manifest.language == "c" else ({},):
        reply = trial.code.run(NAME, arguments, aliases)
        trial.calls += 1
        length = len(points) // max(len(items), 1)
        got = [reply.results[0][i * length : (i + 1) * length] for i in range(len(items))]
        cases = [(f"item {i} of {len(items)}", *item[:2]) for i, item in enumerate(items)]
        trial.agree(NAME, cases, got, wanted)
        trial.agree(NAME, [(scalars, points)], [reply.failure or "success"], [first or "success"])
    return arguments
