"""`opgen fuse`."""

from collections.abc import Sequence
from typing import Unpack

from opgen.api.options import SearchOptions
from opgen.api.searching import read_options, start_log
from opgen.codegen.prices import cost_model
from opgen.errors import InputError
from opgen.flags import completed
from opgen.ir.formula import Formula
from opgen.library.inputs import load_formulas
from opgen.progress import Progress, silent
from opgen.report.search_log import SearchLog
from opgen.search import carrying, fusion
from opgen.search.carrying import Carried as Carried
from opgen.search.optimize import Result


def fuse(
    formulas: Sequence[Formula], *, progress: Progress = silent, **options: Unpack[SearchOptions]
) -> list[Result]:
    """The order given, and its reverse if that computes the same. The cheaper comes first."""
    if len(formulas) < 2:
        raise InputError("there is nothing to fuse", "give two formulas or more, or use `carry`")
    options = completed(SearchOptions, options)
    settings = read_options(options)
    model = cost_model(options["cost"], formulas[0], settings.curve, options["lanes"])
    return fusion.fuse(formulas, model, settings, progress)


def carry(
    formula: Formula, *, progress: Progress = silent, **options: Unpack[SearchOptions]
) -> Carried:
    """`opgen fuse` on one formula: the values that it should pass on to its next run."""
    options = completed(SearchOptions, options)
    settings = read_options(options)
    model = cost_model(options["cost"], formula, settings.curve, options["lanes"])
    return carrying.carry(formula, model, settings, progress)


def fuse_inputs(
    inputs: Sequence[str], options: SearchOptions, format_name: str, progress: Progress
) -> SearchLog:
    formulas = load_formulas(inputs)
    log = start_log(["fuse", *inputs], SearchOptions, options, format_name)
    if len(formulas) > 1:
        log.check_format([fusion.compose(formulas)])
        log.add_orders(fuse(formulas, progress=progress, **options))
    else:
        (formula,) = formulas
        log.check_format([formula, formula, formula])  # it may come back with two conversions
        log.add_carried(carry(formula, progress=progress, **options))
    return log
