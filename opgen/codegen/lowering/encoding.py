"""Loads `encoding.low`."""

from collections.abc import Sequence
from pathlib import Path

from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.program import Lowering
from opgen.codegen.lowering.subgroup import load_subgroup_test
from opgen.ir.program import ProgramBuilder
from opgen.low import Module, Value


def encoding_of(context: Context) -> Module:
    return context.shared(_load)


def _load(context: Context) -> Module:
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
