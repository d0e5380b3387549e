"""The pairings: against Miller's loop from the definition, for bilinearity, and on bad points."""

from collections.abc import Callable
from functools import partial

from opgen.algebra.encoding import encode_element, encode_point
from opgen.algebra.field import Element
from opgen.algebra.group import Point
from opgen.check.suites.encodings import bad_points
from opgen.check.trial import Trial
from opgen.codegen.algorithms import pairing

# Each generated function, and the pairing that it computes.
_FUNCTIONS = {
    "eta_t": "eta_t",
    "eta_t_with_roots": "eta_t",
    "eta_t_bytes": "eta_t",
    "tate": "tate",
    "tate_bytes": "tate",
}
_Definition = Callable[[Point, Point], list[Element]]


def run(trial: Trial) -> None:
    if pairing.unmet(trial.curve):
        return
    reference, rng = pairing.reference(trial.curve), trial.rng
    for name, definition in _FUNCTIONS.items():
        if trial.has(name):
            _check_pairing(trial, name, getattr(reference, definition))
    value = (trial.curve.field.one, *(trial.curve.field.random(rng) for _ in range(5)))
    trial.expect("pairing_encode", (value,), b"".join(map(encode_element, value)))
    if trial.has("final_exponentiation"):
        power = trial.reference.once(value, partial(reference.final_exponentiation, value))
        trial.expect("final_exponentiation", (value,), tuple(power))


def _check_pairing(trial: Trial, name: str, definition: _Definition) -> None:
    curve, multiple = trial.curve, trial.reference.multiple
    on_bytes = name.endswith("_bytes")
    argument = partial(encode_point, curve) if on_bytes else trial.affine
    known = partial(definition, multiple(2), multiple(3))
    value = trial.reference.once(_FUNCTIONS[name], known)
    # By bilinearity, all pairs of multiples of the generator with the product 6 have one value.
    cases = [(pair, value) for pair in ((2, 3), (6, 1), (-1, -6), (1, 6))]
    cases += [(pair, definition(None, None)) for pair in ((0, 1), (1, 0), (0, 0))]
    for pair, wanted in cases:
        result = b"".join(map(encode_element, wanted)) if on_bytes else tuple(wanted)
        trial.expect(name, [argument(multiple(k)) for k in pair], result)
    for data, failure in bad_points(trial) if on_bytes else ():
        for other in (curve.generator, None):
            trial.expect(name, (data, argument(other)), failure)
            trial.expect(name, (argument(other), data), failure)
