"""Builds algorithms and features by profile. Most are the same in both, on other kernels."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.features.feature import Exports, Feature
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.encoding import encoding_of
from opgen.codegen.small.routines import SMALLEST_ORDER, load_chain, load_ladder


def build_algorithm(algorithm: Algorithm, context: Context, options: Options) -> Built:
    if not options.is_small:
        return algorithm.build(context, options)
    if algorithm.name == "ladder":
        summary = "a Montgomery ladder on x, with y recovered at the end"
        return Built(context.shared(load_ladder).multiply, summary)
    if algorithm.name == "fixed-window" and options.window in (None, 1):
        if context.curve.order < SMALLEST_ORDER:
            return algorithm.build(context, replace(options, window=1))
        summary = "a doubling and an addition for each of its digits 1 and -1"
        return Built(context.shared(load_chain).multiply, summary)
    return algorithm.build(context, options)


def build_feature(
    feature: Feature, context: Context, options: Options, multiplication: Callable[[], Built]
) -> Exports:
    """`--base-table` brings the tables back."""
    if not options.is_small or options.base_table or feature.name not in ("base", "mul-add"):
        return feature.build(context, options, multiplication)
    if feature.name == "base":
        built = multiplication()
        parts = {"multiply": built.multiply, "summary": built.summary}
    else:
        parts = {"mul_add_vartime": context.shared(load_chain).mul_add_vartime}
    source, generator = Path(__file__).with_name("features.low"), context.structs.generator
    module = context.load(source, E=encoding_of(context), GENERATOR=generator, offered=parts)
    return {name: getattr(module, name) for name in feature.names}
