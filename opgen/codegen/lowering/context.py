"""All that an algorithm sees of one curve on one CPU path."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path

from opgen.codegen.lowering.functions import FormulaFunctions
from opgen.codegen.lowering.points import load_points
from opgen.codegen.selection.jobs import Operation
from opgen.codegen.selection.selector import Selector
from opgen.codegen.selection.workload import WINDOWED, Workload, best_coordinates
from opgen.kernels.interface import Kernels
from opgen.low import Module, Struct, load


@lru_cache(maxsize=8)
def _multipliers(n: int) -> Module:
    """They are the same on every path, and for each representation of an element."""
    return load(Path(__file__).with_name("scalar.low"), prefix="multiplier_", n=n)


class Context:
    """`F` is the field's kernels. docs/adding-an-algorithm.md explains the rest."""

    def __init__(self, selector: Selector, F: Kernels) -> None:
        self.selector, self.curve, self.F = selector, selector.curve, F
        self.kernels = [F]  # with those of any other field that the code uses, to be proved
        self.functions = FormulaFunctions(selector, F)
        self.structs = self.functions.structs
        self._points: dict[Struct, Module] = {}
        self._shared: dict[object, Module] = {}

    def load(
        self,
        *files: Path,
        prefix: str = "",
        offered: Mapping[str, object] | None = None,
        **parameters: object,
    ) -> Module:
        """`.low` files that may declare F, Element, S, Scalar, A, Affine, apply and curve."""
        modules = {"S": self.scalars, "Scalar": self.scalars.Scalar, "A": self.points("affine")}
        offered = {**self.functions.parameters, **modules, **(offered or {})}
        return load(*files, prefix=prefix, offered=offered, **parameters)

    def shared(self, loader: Callable[["Context"], Module], key: object = None) -> Module:
        """What `loader` gives, loaded once for all who ask with it, or with the same `key`."""
        key = key or loader
        if key not in self._shared:
            self._shared[key] = loader(self)
        return self._shared[key]

    @property
    def scalars(self) -> Module:
        return _multipliers(self.curve.order)

    def points(self, wanted: str | Workload = WINDOWED) -> Module:
        """The functions of `points.low`, in named coordinates or in the best for a workload."""
        if isinstance(wanted, str):
            space = self.selector.coordinates(wanted)
        else:
            space = best_coordinates(self.selector, wanted)
        struct = self.structs.of(space)
        if struct not in self._points:
            self._points[struct] = load_points(self.functions, space)
        return self._points[struct]

    @property
    def point_modules(self) -> list[Module]:
        """Those that `points` has given so far."""
        return list(self._points.values())

    def price(self, operation: Operation, points: Module) -> float:
        """In products."""
        return self.selector.price(self.selector.job(operation, points.space))
