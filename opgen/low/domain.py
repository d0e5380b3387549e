"""What the evaluator leaves to its caller: the words that are not known, and opaque structs."""

from collections.abc import Callable, Sequence
from typing import Any

from opgen.errors import Location
from opgen.low.tree import Failure, Function, Intrinsic
from opgen.low.types import Struct, Type, Word, size


class Failed(Exception):
    """The evaluated function failed, as by `raise NotOnCurve`."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


class Stuck(Exception):
    """A statement has no defined result, or none that the domain can express.

    The evaluator sets `trace` to the statements that were running, outermost first. `witness` is
    arguments on which a proof suspects the function to be wrong.
    """

    def __init__(self, reason: str, witness: tuple[Any, ...] | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.witness = witness
        self.trace: list[Location] = []


class Domain:
    """The domain in which every word is known. A subclass adds other values.

    A known word is an `int` in its type's range, and the evaluator computes with those itself.
    Arrays and structs are tuples, and a vector is the tuple of its 64-bit words, lowest first.
    """

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        """What to call in place of the callee's body or meaning. It is asked once for each.

        It takes the arguments, and returns the result, or a tuple of none or several.
        """
        return None

    def operate(self, symbol: str, of: Word, *operands: Any) -> Any:
        """An `Operation` whose first operand has the type `of`. Some operand is not known."""
        raise Stuck(f"`{symbol}` has an operand that is not known")

    def convert(self, word: Any, source: Word, target: Word) -> Any:
        raise Stuck(f"a {source} that is not known is converted to {target}")

    def decide(self, word: Any, of: Word) -> int:
        """The value of a condition, a loop's bound, or the index of a store.

        A domain may choose one, and have the function run again for each of the others.
        """
        raise Stuck("a branch, a loop or an index depends on a word that is not known")

    def look_up(self, items: Sequence[Any], index: Any, of: Type) -> Any:
        """The item, of that type, at an index that is not known."""
        if (position := self.decide(index, size)) >= len(items):
            raise Stuck(f"index {position} is outside an array of {len(items)}")
        return items[position]

    def compose(self, of: Struct, members: tuple[Any, ...]) -> Any:
        """The value of a struct, which may be opaque: anything but a tuple."""
        return members

    def decompose(self, of: Struct, opaque: Any) -> tuple[Any, ...]:
        """The members of an opaque value, for code that looks inside it."""
        raise Stuck(f"the code looks inside a `{of}`")
