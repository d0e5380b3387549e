"""The kernels of one field on one path, as the layers above see them.

All but those named `_vartime` run in constant time. `contracts` says what each computes.
A *bit* is a `u32` that is 0 or 1. What a field or a path lacks
is None.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from typing import Any, Self

from opgen.algebra.field import Field
from opgen.errors import InputError
from opgen.kernels.contracts import CONTRACTS, Contract, Kind, lane_contracts, permute
from opgen.kernels.representations import Representation
from opgen.low import CpuPath, Data, Module, Routine, Struct, Type, Value, u8, u32
from opgen.low.definitions import Definition
from opgen.low.tree import Function

Unary = Callable[[Value], Value]
Binary = Callable[[Value, Value], Value]


@dataclass(frozen=True, kw_only=True, eq=False)
class Ring:
    """What elements and lanes of elements both have, also as `a + b`, `a - b`, `-a` and `a * b`."""

    Element: Struct
    ELEMENT_FORM: Representation

    add: Binary
    sub: Binary
    neg: Unary
    mul: Binary
    square: Unary
    multiple: Callable[[int, Value], Value]  # also `k * a`
    select: Callable[[Value, Value, Value], Value]
    cswap: Callable[[Value, Value, Value], tuple[Value, Value]]

    # Unreduced products. They have `+` and `-`; a sum may have up to UNREDUCED_TERMS of them.
    Unreduced: Struct | None = None
    UNREDUCED_FORM: Representation | None = None
    UNREDUCED_TERMS: int = 0
    mul_unreduced: Binary | None = None
    square_unreduced: Unary | None = None
    reduce: Unary | None = None

    @property
    def add_unreduced(self) -> Binary | None:
        return self._on_unreduced("+")

    @property
    def sub_unreduced(self) -> Binary | None:
        return self._on_unreduced("-")

    def _on_unreduced(self, symbol: str) -> Binary | None:
        of = self.Unreduced
        return of.operators.get((symbol, of, of)) if of else None

    @classmethod
    def of(cls, module: Module, **others: object) -> Self:
        """Each member is the module's definition of that name, unless it is given here."""
        found = dict(vars(module))
        found.update(others)
        for member in fields(cls):
            if member.default is MISSING and member.name not in found:
                raise InputError(f"the kernels of {module!r} lack `{member.name}`")
        return cls(**{x.name: found[x.name] for x in fields(cls) if x.name in found})

    def __post_init__(self) -> None:
        types = (self.Unreduced, self.UNREDUCED_FORM, self.UNREDUCED_TERMS)
        products = (self.mul_unreduced, self.square_unreduced)
        unreduced = (*types, *products, self.add_unreduced, self.sub_unreduced, self.reduce)
        if any(unreduced) and not all(unreduced):
            raise InputError("the kernels have only a part of what unreduced products need")


@dataclass(frozen=True, kw_only=True, eq=False)
class Lanes(Ring):
    """Several elements at the price of one: its `Element` holds one in each lane."""

    count: int
    pack: Callable[..., Value]  # an element for each lane
    unpack: Callable[[Value], tuple[Value, ...]]
    # Hexadecimal digit i of the text is the lane that goes to lane i: of a, and on from there of b.
    permute: Callable[[Value, Value, str], Value]
    select_each: Callable[[Value, Value, Value], Value] | None = None  # bit i decides lane i
    cube: Unary | None = None
    PERCENT: int = 100  # the time of a product, where that of one element takes 100

    def shuffle(self, *places: Any) -> Value:
        """For each lane, a vector and the lane of it to take: a, i, b, j, ...

        Vectors are merged in the order in which they are first named.
        """
        vectors = list({id(x): x for x in places[::2]}.values())
        return self.gather(vectors, list(zip(places[::2], places[1::2], strict=True)))

    def exchanged(self, a: Value, distance: int) -> Value:
        """Lane i takes lane i ^ distance."""
        return self.gather([a], [(a, lane ^ distance) for lane in range(self.count)])

    def gather(self, vectors: Sequence[Value], places: Sequence[tuple[Value, int] | None]) -> Value:
        """Merges the vectors in their order, so the one that is ready last should come last."""
        result, *others = vectors
        picks = [place[1] if place and place[0] is result else i for i, place in enumerate(places)]
        for vector in others or [result] * (picks != list(range(self.count))):
            for i, place in enumerate(places if others else ()):
                if place and place[0] is vector:
                    picks[i] = self.count + place[1]
            result = self.permute(result, vector, "".join(f"{pick:x}" for pick in picks))
            picks = list(range(self.count))
        return result


@dataclass(frozen=True)
class Inner:
    """A path's own representation of an element, for scalar multiplications and pairings.

    The public `Element` is the same on all paths, since a host compiles one header for them all.
    """

    kernels: "Kernels"
    from_public: Unary
    to_public: Unary


@dataclass(frozen=True, kw_only=True, eq=False)
class Kernels(Ring):
    """`Element` is a struct of word arrays, in which all zeros is 0. It also has `/` and `**`."""

    field: Field
    path: CpuPath
    BYTES: int
    ZERO: Value
    ONE: Value

    # The element whose encoding sum(c_i * p^i) is given: as a named constant, and as data for one.
    constant: Callable[[str, int], Value]
    encode: Callable[[int], Data]

    cube: Unary
    power: Callable[[Value, int], Value]
    times_constant: Callable[[Value, str, int], Value]  # the constant as for `constant`
    halve: Unary | None = None
    inverse: Unary
    times_constant_term: Binary | None = None  # the last step of an inversion by the norm
    sqrt: Unary  # a root if there is one, so square it to find out
    cbrt: Unary | None = None
    frobenius: Callable[[Value, int], Value]
    trace: Unary
    half_trace: Unary | None = None
    half_trace_vartime: Unary | None = None  # from a table, at addresses that reveal its operand
    third_trace: Unary | None = None

    is_zero: Unary
    equal: Binary
    parity: Unary
    as_bit: Unary | None = None  # in GF(2^m), of an element that is 0 or 1: sooner than `is_zero`
    from_bytes: Unary  # fails with NotCanonical
    to_bytes: Unary

    # A sum that only products read need not be reduced as far. Any element is a loose one too.
    LOOSE_FORM: Representation | None = None
    add_loose: Binary | None = None
    sub_loose: Binary | None = None
    mul_loose: Binary | None = None
    square_loose: Unary | None = None
    times_word: Binary | None = None

    # Inner kernels may leave their work to these, between conversions.
    public: "Kernels | None" = None
    from_public: Unary | None = None
    to_public: Unary | None = None

    # A formula with this many products uses the loose or the unreduced kernels in place of `mul`.
    INLINED_PRODUCTS: Container[int] = ()
    lanes: Lanes | None = None
    narrow: "Kernels | None" = None  # the same with fewer lanes, for a chain that waits on latency
    inner: Inner | None = None
    base: "Kernels | None" = None  # those of GF(p), if these call them
    is_small: bool = False  # then the code above them saves stack too

    def __post_init__(self) -> None:
        super().__post_init__()
        for contract in self.contracts:
            self._check_signature(contract)

    @property
    def contracts(self) -> list[Contract]:
        """Of the kernels that this field and path have."""
        candidates = [*CONTRACTS, *(lane_contracts(self.lanes.count) if self.lanes else ())]
        return [contract for contract in candidates if self._kernel(contract) is not None]

    @property
    def forms(self) -> Mapping[Kind, Representation]:
        forms = {Kind.ELEMENT: self.ELEMENT_FORM, Kind.UNREDUCED: self.UNREDUCED_FORM}
        forms[Kind.LOOSE] = self.LOOSE_FORM
        forms[Kind.PUBLIC] = self.public.ELEMENT_FORM if self.public else None
        if self.lanes:
            forms[Kind.LANES] = self.lanes.ELEMENT_FORM
            forms[Kind.UNREDUCED_LANES] = self.lanes.UNREDUCED_FORM
        return {kind: form for kind, form in forms.items() if form}

    def choices(self, kind: Kind) -> range:
        """The values of an operand that chooses among others. Any other operand has none."""
        if kind is Kind.BITS and self.lanes:
            return range(1 << self.lanes.count)
        return range(2 if kind is Kind.BIT else 0)

    def type_of(self, kind: Kind) -> Type:
        if kind in (Kind.BIT, Kind.BITS, Kind.WORD):
            return u32
        return u8[self.BYTES] if kind is Kind.BYTES else self.forms[kind].type

    def function(self, contract: Contract) -> Function:
        """The very function that is printed. A macro is expanded in one of its own."""
        kernel = self._kernel(contract)
        assert kernel is not None
        if isinstance(kernel, Definition) and not kernel.is_macro:
            return kernel.specialise(*contract.known).function

        def body(*operands: Value) -> object:
            rest = iter(operands)
            return kernel(*(next(rest) if isinstance(x, Kind) else x for x in contract.arguments))

        parameters = {f"x{i}": self.type_of(kind) for i, kind in enumerate(contract.operands)}
        results = list(map(self.type_of, contract.results))
        return Routine(contract.name, parameters, body, results).function

    def contract_of(self, function: Function) -> Contract | None:
        """If the function is one of these kernels, or of the narrow ones."""
        stem, _, picks = function.name.rpartition("_")
        is_permutation = self.lanes and stem.endswith("permute") and len(picks) == self.lanes.count
        for contract in [permute(picks)] if is_permutation else self.contracts:
            kernel = self._kernel(contract)
            if isinstance(kernel, Definition) and not kernel.is_macro:
                routine = kernel.specialise(*contract.known)
                if routine.name == function.name and routine.function is function:
                    return contract
        return self.narrow.contract_of(function) if self.narrow else None

    def _kernel(self, contract: Contract) -> Callable[..., object] | None:
        owner = self.lanes if contract.in_lanes else self
        kernel: Callable[..., object] | None = getattr(owner, contract.role)
        return kernel

    def _check_signature(self, contract: Contract) -> None:
        kernel = self._kernel(contract)
        if not isinstance(kernel, Definition):
            raise InputError(f"the kernel `{contract.role}` is no function or macro")
        operands = list(map(self.type_of, contract.operands))
        results = list(map(self.type_of, contract.results))
        fits = len(kernel.parameters) == len(contract.arguments)
        if fits and not kernel.is_macro:
            routine = kernel.specialise(*contract.known)
            fits = (routine.operand_types(), routine.results) == (operands, results)
        if not fits:
            takes = [self.type_of(x) if isinstance(x, Kind) else "int" for x in contract.arguments]
            wanted = f"({', '.join(map(str, takes))}) -> {', '.join(map(str, results))}"
            location = kernel.source.locate(kernel.node)
            raise InputError(f"the kernel `{contract.role}` must be {wanted}", "", location)
