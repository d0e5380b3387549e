"""A point in a proof is a multiple of P, and its members are parts that code may only move."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from opgen.codegen.proofs.multiples import Multiple
from opgen.low import Struct
from opgen.low.domain import Stuck
from opgen.low.storage import assembled, flattened, word_types


@dataclass(eq=False)
class Point:
    """With no multiple, the members may hold anything, and `fault` says why.

    The point functions may give a neutral element that only they can read: it `is_loose`.
    """

    struct: Struct
    multiple: Multiple | None
    fault: Stuck | None = None
    is_loose: bool = False

    @cached_property
    def parts(self) -> tuple["Part", ...]:
        return tuple(Part(self, name) for name in self.struct.members)


@dataclass(eq=False)
class Part:
    point: Point
    name: str

    @cached_property
    def words(self) -> Any:
        of = self.point.struct.members[self.name]
        return assembled(of, (WordOfPart(self, i) for i in range(len(word_types(of)))))


@dataclass(eq=False)
class WordOfPart:
    part: Part
    index: int


def whole(of: Any, member: Any) -> Any:
    """The part whose words these are, if they are all in their places."""
    if type(member) is tuple:
        first = flattened(of, member)[0]
        if isinstance(first, WordOfPart) and first.part.words == member:
            return first.part
    return member


def points_among(values: Sequence[Any]) -> list[Point]:
    """Those of which some value is a part."""
    return list(dict.fromkeys(x.point for x in values if isinstance(x, Part)))
