"""Whether a formula's outputs on one instance are what it claims."""

from collections.abc import Mapping

from opgen.algebra.claims.protocol import Operands, Residual
from opgen.algebra.field import Element
from opgen.algebra.group import Point
from opgen.algebra.instances import Instance

Mismatch = Residual[Element]


def judge(instance: Instance, results: Mapping[str, Element] | None = None) -> Mismatch | None:
    """The first fault of the outputs, or None. `results` stand in for running the program.

    Raises Exceptional if what is claimed has no value on this instance.
    """
    try:
        results = instance.run() if results is None else results
    except ArithmeticError as error:
        return Residual(instance.sampler.formula.output_names[0], f"the program fails: {error}")
    return _first_mismatch(instance, results, dict(instance.points))


def output_points(instance: Instance) -> list[Point]:
    """The affine points that the outputs stand for; ArithmeticError if they break a claim."""
    points = dict(instance.points)
    if mismatch := _first_mismatch(instance, instance.run(), points):
        raise ArithmeticError(mismatch.statement)
    return [points[port.name] for port in instance.sampler.formula.outputs]


def _first_mismatch(
    instance: Instance, results: Mapping[str, Element], points: dict[str, Point]
) -> Mismatch | None:
    outputs = {name: results[name] for name in instance.sampler.formula.program.outputs}
    operands = Operands(instance.values | instance.hidden | outputs, points)
    for claims in instance.sampler.claims:
        for residual in claims.residuals(operands):
            if residual.got is None or residual.got != residual.expected:
                return residual
    return None
