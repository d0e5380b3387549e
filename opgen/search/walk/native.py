"""The ctypes face of the native core. The structures mirror those in core/."""

import ctypes
from collections.abc import Iterable, Sequence
from ctypes import POINTER, Array, Structure, byref, c_int, c_int32, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from opgen.algebra.field import Element, Field
from opgen.search.walk.circuit import Circuit, decode, encode
from opgen.search.walk.compiler import library_path
from opgen.search.walk.options import Technique

BLOCK, MAX_LANES, MAX_VALUES, MAX_OUTPUTS, MAX_SAMPLES = 16, 128, 64, 32, 8
_MAX_CODE = 1 << 15

_Words = POINTER(c_uint32)
_Numbers = POINTER(c_int32)
_Report = ctypes.CFUNCTYPE(None, _Numbers, _Words, c_int, _Words, c_int)


class Measures(NamedTuple):
    """What a circuit has of each thing that has a price, or else those prices."""

    M: int
    S: int
    C: int
    D: int
    A: int
    K: int
    unlisted: int  # constants that are not in the table of constants
    bits: int  # bits in the small multiples
    by_value: int  # the price of all constants, in tens of ticks, if that goes by their values
    time: int  # of its rounds in lanes, in hundreds of ticks; 0 without lanes

    def weighed(self, prices: "Measures") -> int:
        return sum(count * price for count, price in zip(self, prices, strict=True))


class NativeSample(Structure):
    _fields_ = (
        ("field", c_void_p),
        ("lanes", c_int32),
        ("outputs", c_int32),
        ("one", c_int32),
        ("givens", _Words),
        ("given_prices", _Numbers),
        ("points", _Numbers),
        ("weights", _Numbers),
        ("guess_count", c_int32),
        ("listed_count", c_int32),
        ("guesses", _Words),
        ("listed", _Words),
        ("listed_prices", _Numbers),
    )


class Stage(Structure):
    _fields_ = (
        ("moves", c_int32),
        ("constant_moves", c_int32),
        ("thoroughness", c_int32),
        ("coldest", c_int32),
        ("hottest", c_int32),
        ("restart_margin", c_int32),
        ("price", c_int32 * len(Measures._fields)),
    )


class Machine(Structure):
    _fields_ = (("lanes", c_int32), ("price", c_int32 * 4))


class _Chain(Structure):
    _fields_ = (
        ("sample_count", c_int32),
        ("samples", POINTER(NativeSample) * MAX_SAMPLES),
        ("starts", _Words * MAX_SAMPLES),
        ("stage_count", c_int32),
        ("stages", POINTER(Stage)),
        ("techniques", c_uint32),
        ("seed", c_uint64),
        ("stop", POINTER(c_int)),
        ("report", _Report),
        ("machine", Machine),
    )


class _Monomials(Structure):
    _fields_ = (
        ("field", c_void_p),
        ("lanes", c_int32),
        ("values", c_int32),
        ("columns", c_int32),
        ("value", _Words),
        ("exponent", _Words),
        ("exchanges", c_int32),
        ("most", c_int32),
        ("relation", _Words),
    )


@dataclass(frozen=True)
class Find:
    """A circuit in the first sample, with the seeds of the moves that led to it."""

    measures: Measures
    circuit: Circuit[int]
    path: Sequence[int]


def words(values: Iterable[int]) -> Array[c_uint32]:
    listed = list(values)
    return (c_uint32 * len(listed))(*listed)


def numbers(values: Iterable[int]) -> Array[c_int32]:
    listed = list(values)
    return (c_int32 * len(listed))(*listed)


@cache
def _core() -> ctypes.CDLL:
    core = ctypes.CDLL(str(library_path()))
    core.field_new.restype = c_void_p
    return core


@cache
def native_field(field: Field) -> int:
    """The core's copy of a field, kept for good. An extension's t must generate its units."""
    reduction = int(field(field.p) ** field.m) if field.m > 1 else 0
    address: int | None = _core().field_new(c_uint32(field.p), field.m, c_uint32(reduction))
    if not address:
        raise MemoryError
    return address


def _mask(techniques: frozenset[Technique]) -> int:
    return sum(1 << place for place, technique in enumerate(Technique) if technique in techniques)


def anneal(
    starts: Sequence[tuple[NativeSample, Circuit[int]]],
    stages: Sequence[Stage],
    techniques: frozenset[Technique],
    seed: int,
    stop: c_int,
    machine: Machine | None = None,
) -> tuple[int, list[Find]]:
    """The moves made, or -1 if the start is too large, and the front. Frees the GIL."""
    finds = []

    def report(measures: Any, code: Any, length: int, path: Any, steps: int) -> None:
        counts = Measures(*measures[: len(Measures._fields)])
        finds.append(Find(counts, decode(code[:length]), path[:steps]))

    chain = _Chain(sample_count=len(starts), stage_count=len(stages), seed=seed)
    for index, (sample, circuit) in enumerate(starts):
        chain.samples[index] = ctypes.pointer(sample)
        chain.starts[index] = words(encode(circuit))
    chain.stages = (Stage * len(stages))(*stages)
    chain.machine = machine or Machine(1)
    chain.techniques = _mask(techniques)
    chain.stop = ctypes.pointer(stop)
    chain.report = _Report(report)
    return _core().walk_anneal(byref(chain)), finds


def replay(
    sample: NativeSample,
    start: Circuit[int],
    techniques: frozenset[Technique],
    path: Sequence[int],
    share: bool,
) -> Circuit[int] | None:
    """Where the same moves lead in another sample, unless an accident diverts them."""
    code = (c_uint32 * _MAX_CODE)()
    arguments = words(encode(start)), _mask(techniques), words(path), len(path), share, code
    length = _core().walk_replay(byref(sample), *arguments)
    return decode(code[:length]) if length else None


def relations(
    values: Sequence[Sequence[Element]],
    monomials: Sequence[Sequence[int]],
    most: int = 1,
    exchanges: int = 0,
) -> list[dict[int, Element]]:
    """Linear relations among `monomials` in `values` that hold the first value, shortest first.

    Each value is given at the same two or more inputs, and each monomial as its exponents. A
    relation maps monomials' places to coefficients. More `exchanges` find more and shorter ones.
    The core does this since FLINT's bindings have no matrices over GF(2^m) or GF(3^m).
    """
    field, width = values[0][0].field, len(monomials)
    found = (c_uint32 * (most * width))()
    problem = _Monomials(
        field=native_field(field),
        lanes=len(values[0]),
        values=len(values),
        columns=width,
        value=words(int(x) for value in values for x in value),
        exponent=words(n for monomial in monomials for n in monomial),
        exchanges=exchanges,
        most=most,
        relation=found,
    )
    count = _core().relations_find(byref(problem))
    if count < 0:
        raise MemoryError
    rows = (found[index * width : (index + 1) * width] for index in range(count))
    return sorted(({j: field(c) for j, c in enumerate(row) if c} for row in rows), key=len)
