"""`--profile small`: multiplications that run from tables of register indices.

What is not here is built as in the other profile, on the small kernels.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.features.feature import Exports, Feature
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.encoding import encoding_of
from opgen.codegen.small.routines import load_chain, load_ladder

_SMALLEST_ORDER = 11  # below it, additions before the last are exceptional too


def build_algorithm(algorithm: Algorithm, context: Context, options: Options) -> Built:
    if not options.is_small:
        return algorithm.build(context, options)
    if algorithm.name == "ladder":
        summary = "a Montgomery ladder on x, with y recovered at the end"
        return Built(context.shared(load_ladder).multiply, summary)
    if algorithm.name == "fixed-window" and options.window in (None, 1):
        if context.curve.order < _SMALLEST_ORDER:
            return algorithm.build(context, replace(options, window=1))
        summary = "a doubling and an addition for each of its digits 1 and -1"
        return Built(context.shared(load_chain).multiply, summary)
    return algorithm.build(context, options)


def build_feature(
    feature: Feature, context: Context, options: Options, multiplication: Callable[[], Built]
) -> Exports:
    """`--base-table` brings the tables back."""
    is_small = options.is_small and not options.base_table
    if is_small and feature.name == "base":
        built = multiplication()
        module = context.load(
            Path(__file__).with_name("base.low"),
            E=encoding_of(context),
            GENERATOR=context.structs.generator,
            multiply=built.multiply,
            summary=built.summary,
        )
        return {name: getattr(module, name) for name in feature.names}
    if is_small and feature.name == "mul-add":
        return {name: getattr(context.shared(load_chain), name) for name in feature.names}
    return feature.build(context, options, multiplication)
