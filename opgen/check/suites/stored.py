"""The ring operations on elements whose stored words are extreme, where rare carries happen."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement
from operator import add, mul, neg, sub
from random import Random

from opgen.algebra.encoding import encode_element
from opgen.algebra.field import Element
from opgen.check.trial import Trial
from opgen.kernels.representations import Representation
from opgen.kernels.runtime import BUILDS, runtime_for

# How many elements. Every pair of them is tried, and only odd characteristics above 3 have carries.
_FEW, _MANY = 12, 240
_Operations = dict[str, Callable[..., Element]]
_BINARY: _Operations = {"fe_mul": mul, "fe_add": add, "fe_sub": sub}
_UNARY: _Operations = {"fe_square": lambda a: a * a, "fe_cube": lambda a: a**3, "fe_neg": neg}


def run(trial: Trial) -> None:
    if not any(map(trial.has, [*_BINARY, *_UNARY])):
        return
    form, field, rng = _representation(trial), trial.field, Random(0)
    if form is None:
        trial.notes.append("no extreme stored words, as another version of opgen laid them out")
        return
    count = _MANY if trial.is_thorough and field.p > 3 else _FEW
    values: dict[bytes, Element] = {}
    for stored in (form.sample(rng) for _ in range(count)):
        decoded = form.decode(field, stored)
        assert decoded is not None
        values[_in_memory(trial, stored)] = decoded[0]
    pairs = list(combinations_with_replacement(values, 2))
    for name, operation in _BINARY.items():
        _compare(trial, name, operation, values, pairs if name == "fe_mul" else pairs[::4])
    for name, operation in _UNARY.items():
        _compare(trial, name, operation, values, [(a,) for a in values])


def _compare(
    trial: Trial,
    name: str,
    operation: Callable[..., Element],
    values: dict[bytes, Element],
    cases: Sequence[tuple[bytes, ...]],
) -> None:
    if not trial.has(name):
        return
    wanted = trial.reference.once(
        (name, *values),
        lambda: [encode_element(operation(*map(values.__getitem__, case))) for case in cases],
    )
    results = trial.each(name, cases)
    trial.agree(name, cases, trial.each("fe_to_bytes", zip(results)), wanted)
    if trial.has("fe_equal"):  # a result that is not reduced far enough may still encode well
        pairs = zip(results, trial.each("fe_from_bytes", zip(wanted)), strict=True)
        true = trial.code.layouts.pack("u32", 1)
        for case, verdict in zip(cases, trial.each("fe_equal", pairs), strict=True):
            if verdict != true:
                trial.fail(name, case, "`fe_equal` denies that its result is the right one")


def _representation(trial: Trial) -> Representation | None:
    """The one that reads what the code stores."""
    field, layouts, of = trial.field, trial.code.layouts, trial.manifest.element
    elements = [field.one, field(field.size - 1), field.random(trial.rng)]
    stored = [
        int.from_bytes(layouts.little_endian(of, layouts.pack(of, x)), "little") for x in elements
    ]
    for options in BUILDS:
        runtime = runtime_for(field, options)
        named = [path for path in runtime.paths if path.name in trial.code.path.split()]
        for path in named or runtime.paths[:1]:  # `ifma` has the elements of the best scalar path
            form = runtime.kernels(path).ELEMENT_FORM
            if [form.decode(field, each) for each in stored] == [[x] for x in elements]:
                return form
    return None


def _in_memory(trial: Trial, stored: int) -> bytes:
    layouts, of = trial.code.layouts, trial.manifest.element
    return layouts.little_endian(of, stored.to_bytes(layouts.size(of), "little"))
