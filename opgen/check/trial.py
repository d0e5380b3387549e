"""What the suites work with: one build under test, and reference values that all builds share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, product
from random import Random
from typing import Any, TypeVar

from opgen.algebra.bare_field import BareField
from opgen.algebra.curve import Curve
from opgen.algebra.group import Point
from opgen.check.driver import Driver, piece
from opgen.errors import CheckError
from opgen.low import Failure

T = TypeVar("T")

_MOST_VARIANTS = 128  # from single calls, and as many again from each batch


class Reference:
    """The reference arithmetic is slow, so each answer is worked out once for a curve."""

    def __init__(self, subject: Curve | BareField) -> None:
        self.subject = subject
        self._known: dict[Hashable, Any] = {}

    @property
    def curve(self) -> Curve:
        assert isinstance(self.subject, Curve)
        return self.subject

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = compute()
        answer: T = self._known[key]
        return answer

    def multiple(self, k: int) -> Point:
        """k times the generator."""
        curve = self.curve
        nearest = min(k % curve.order, k % curve.order - curve.order, key=abs)
        if nearest < 0:
            return curve.group.negate(self.multiple(-nearest))
        return self.once(nearest, lambda: curve.group.multiply(nearest, curve.generator))


class Trial:
    """A wrong answer raises CheckError. `samples` has typical arguments of each tested function.

    `variants` has the arguments of calls that succeeded, in order, for the comparison of traces.
    """

    def __init__(self, code: Driver, reference: Reference, is_thorough: bool = False) -> None:
        self.code = code
        self.is_thorough = is_thorough  # whether to spend seconds on many thousands of calls
        self.manifest = code.manifest
        self.reference = reference
        self.field = reference.subject.field
        self.rng = Random(0)
        self.samples: dict[str, list[bytes]] = {}
        self.variants: dict[str, dict[tuple[bytes, ...], None]] = defaultdict(dict)
        self.calls = 0
        self.notes: list[str] = []
        self._aliased: set[Hashable] = set()

    @property
    def curve(self) -> Curve:
        return self.reference.curve

    def has(self, name: str) -> bool:
        return name in self.manifest.functions

    def affine(self, point: Point) -> tuple[Any, ...]:
        """The members of the affine struct."""
        if self.curve.group.neutral is not None:
            return point or ()
        zeros = [self.curve.field.zero] * len(self.curve.generator)
        return (*point, 0) if point else (*zeros, 1)

    def point_of(self, affine: Sequence[Any]) -> Point:
        count = len(self.curve.generator)
        return None if any(affine[count:]) else tuple(affine[:count])

    def call(self, name: str, *arguments: Any) -> Any:
        """As `Driver.call`. Each kind of call is repeated with every aliasing."""
        code = self.code
        packed = code.packed(name, arguments)
        reply = code.run(name, packed)
        result = code.decoded(name, reply)
        self.calls += 1
        is_typical = not reply.failure and _weight(packed) > _weight(self.samples.get(name))
        shape = (name, reply.failure, len(set(packed)))
        if is_typical or shape not in self._aliased:
            self._aliased.add(shape)
            for aliases in self._aliasings(name, packed):
                if code.decoded(name, code.run(name, packed, aliases)) != result:
                    raise CheckError(f"`{name}` changes its answer when its arguments alias")
        if is_typical:
            self.samples[name] = packed
        if not reply.failure and len(self.variants[name]) < _MOST_VARIANTS:
            self.variants[name][tuple(packed)] = None
        return result

    def expect(
        self,
        name: str,
        arguments: Sequence[Any],
        wanted: Any,
        view: Callable[[Any], Any] = lambda x: x,
    ) -> None:
        """Nothing, if the function was not generated. `view` is applied to a result first."""
        if self.has(name):
            result = self.call(name, *arguments)
            got = result if isinstance(result, Failure) else view(result)
            self.agree(name, [arguments], [got], [wanted])

    def each(self, name: str, cases: Iterable[Sequence[Any]]) -> list[Any]:
        """The one result's bytes or the failure, for each case of packed arguments, in one go."""
        columns = list(zip(*cases, strict=True))
        if not columns:
            return []
        for failure in (x for column in columns for x in column if isinstance(x, Failure)):
            raise CheckError(f"what `{name}` was to take failed with {failure.name}")
        count = len(columns[0])
        reply = self.code.run(name, [b"".join(column) for column in columns], calls=count)
        self.calls += count
        for i in range(0, count, count // _MOST_VARIANTS + 1):
            if not reply.failures[i]:
                self.variants[name][tuple(column[i] for column in columns)] = None
        (results,) = reply.results
        return [failure or piece(results, i, count) for i, failure in enumerate(reply.failures)]

    def agree(
        self, name: str, cases: Sequence[Sequence[Any]], got: Sequence[Any], wanted: Sequence[Any]
    ) -> None:
        for case, result, right in zip(cases, got, wanted, strict=True):
            if result != right:
                self.fail(name, case, f"got      {_shown(result)}\n  expected {_shown(right)}")

    def fail(self, name: str, arguments: Sequence[Any], reason: str) -> None:
        raise CheckError(f"`{name}` is wrong for {_shown(tuple(arguments))}\n  {reason}")

    def _aliasings(self, name: str, packed: Sequence[bytes]) -> Iterator[dict[int, int]]:
        """Each result in each argument's place, and equal arguments in one place too."""
        if self.manifest.language != "c":
            return
        signature, layouts = self.manifest.functions[name], self.code.layouts
        count = len(signature.results)
        slots = [(count + i, of) for i, of in enumerate(signature.parameters)]
        shared = {
            j: i
            for (i, a), (j, b) in combinations(slots, 2)
            if a == b and packed[i - count] == packed[j - count]
        }
        shared = {j: i for j, i in shared.items() if i not in shared}
        for (result, a), (slot, b) in product(enumerate(signature.results), slots):
            if layouts.is_aggregate(a) and (a == b or a[0] == b[0] == "u8"):
                yield {result: slot}
                if shared and slot not in shared:
                    yield {result: slot} | shared


def _weight(packed: Sequence[bytes] | None) -> tuple[int, int]:
    """Higher for arguments that are far from zero, in coarse steps."""
    if packed is None:
        return -1, 0
    filled = [4 * (len(data) - data.count(0)) // len(data) for data in packed]
    return min(filled, default=0), sum(filled)


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_shown, value))})"
    if isinstance(value, Failure):
        return f"the failure {value.name}"
    return value.hex() if isinstance(value, bytes) else "infinity" if value is None else repr(value)
