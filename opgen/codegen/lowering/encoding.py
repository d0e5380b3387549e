"""The plan of `encoding.low`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from opgen.codegen.lowering.program import Lowering
from opgen.codegen.lowering.subgroup import load_subgroup_test
from opgen.ir.program import ProgramBuilder
from opgen.low import Module, Value

if TYPE_CHECKING:
    from opgen.codegen.lowering.context import Context


def load_encoding(context: "Context") -> Module:
    curve, model = context.curve, context.curve.model
    builder = ProgramBuilder(model.coordinates, model.constants.names)
    names = [f"residue{index or ''}" for index in range(len(model.equations))]
    for name, equation in zip(names, model.equations, strict=True):
        builder.assign(name, equation.difference)
    lowering = Lowering(context.F, builder.finish(names), curve.parameters)

    def residues(point: Value) -> Sequence[Value]:
        return lowering.run(dict(zip(model.coordinates, point, strict=False)), names)

    return context.load(
        Path(__file__).with_suffix(".low"),
        residues=residues,
        has_prime_order=load_subgroup_test(context),
    )
