"""The features of `--with`."""

from collections.abc import Iterable

from opgen.algebra.curve import Curve
from opgen.codegen.features import base, batch, exchange, mul_add, scalars, whole_curve
from opgen.codegen.features.feature import Feature
from opgen.errors import InputError, suggest

_MODULES = (base, mul_add, batch, exchange, whole_curve, scalars)
FEATURES = {feature.name: feature for module in _MODULES for feature in module.FEATURES}


def chosen_features(curve: Curve, names: Iterable[str], functions: Iterable[str]) -> list[Feature]:
    """Those that are named, and those that have one of these functions, in the header's order."""
    named, wanted = set(names), set(functions)
    for name in sorted(named - FEATURES.keys()):
        remedy = suggest(name, FEATURES, f"choose from {', '.join(FEATURES)}")
        raise InputError(f"there is no feature `{name}`", remedy)
    for name in sorted(named):
        if need := FEATURES[name].unmet(curve):
            cause = f"`{name}` does not apply to {curve.name}: it needs {need}"
            raise InputError(cause, "leave it out")
    return [
        feature
        for feature in FEATURES.values()
        if feature.name in named
        or (wanted.intersection(feature.names) and not feature.unmet(curve))
    ]
