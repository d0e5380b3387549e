"""`opgen optimize`."""

from typing import Unpack

from opgen.api.options import OptimizeOptions
from opgen.api.searching import read_options, start_log
from opgen.codegen.prices import cost_model
from opgen.flags import completed
from opgen.ir.formula import Formula
from opgen.library.inputs import load_formulas
from opgen.progress import Progress, silent
from opgen.report.search_log import SearchLog
from opgen.search import optimize as search

SearchResult = search.Result


def optimize(
    formula: Formula, *, progress: Progress = silent, **options: Unpack[OptimizeOptions]
) -> SearchResult:
    return _optimize(formula, completed(OptimizeOptions, options), progress)


def optimize_input(
    source: str, options: OptimizeOptions, format_name: str, progress: Progress
) -> SearchLog:
    """Every formula that `source` names. After an interruption the rest stay as they are."""
    formulas = load_formulas([source])
    log = start_log(["optimize", source], OptimizeOptions, options, format_name)
    log.check_format(formulas * 2 if options["front"] else formulas)
    for formula in formulas:
        if log.was_interrupted:
            log.formulas.append(formula)
        else:
            log.add(_optimize(formula, options, progress, len(formulas)), options["front"])
    return log


def _optimize(
    formula: Formula, options: OptimizeOptions, progress: Progress, searches: int = 1
) -> SearchResult:
    settings = read_options(options, options["front"]).shared_among(searches)
    model = cost_model(options["cost"], formula, settings.curve, options["lanes"])
    return search.optimize(formula, model, settings, progress)
