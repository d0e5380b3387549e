"""`opgen derive`."""

from pathlib import Path
from typing import Unpack, cast

from opgen.api.options import OptimizeOptions, SearchOptions
from opgen.api.searching import command_line, read_options, start_log
from opgen.codegen.prices import cost_model
from opgen.errors import InputError
from opgen.flags import completed
from opgen.ir.cost import CostModel
from opgen.ir.formula import Formula
from opgen.library.inputs import load_claims
from opgen.library.plans import load_plan
from opgen.progress import Progress, silent
from opgen.report.coordinates import CoordinatesLog as CoordinatesLog
from opgen.report.search_log import SearchLog
from opgen.search import derive as search
from opgen.search.coordinates import search as coordinates
from opgen.search.coordinates.search import Choice as Choice
from opgen.search.optimize import Result

_DEFAULT_MOVES = 60_000  # more than for `optimize`, since they are shared among many starts


def derive(
    claim: Formula | str | Path, *, progress: Progress = silent, **options: Unpack[OptimizeOptions]
) -> Result:
    """From a formula, whose program is not read, or from an INPUT that names one claim."""
    first, *others = [claim] if isinstance(claim, Formula) else load_claims(claim)
    if others:
        remedy = f"name one, as in `file.op:{first.name}`"
        raise InputError(f"`{claim}` holds {len(others) + 1} formulas", remedy)
    return _derive(first, _with_budget(completed(OptimizeOptions, options)), progress)


def derive_input(
    source: str, options: OptimizeOptions, format_name: str, progress: Progress
) -> SearchLog:
    """Every claim that `source` names. After an interruption the rest are left out."""
    claims, options = load_claims(source), _with_budget(options)
    log = start_log(["derive", source], OptimizeOptions, options, format_name)
    log.check_format(claims * 2 if options["front"] else claims)
    for claim in claims:
        try:
            log.add(_derive(claim, options, progress, len(claims)), options["front"])
        except KeyboardInterrupt:
            if not log.formulas:
                raise
            log.was_interrupted = True
        if log.was_interrupted:
            break
    return log


def find_coordinates(
    plan: str | Path, *, progress: Progress = silent, **options: Unpack[SearchOptions]
) -> Choice:
    """`opgen derive --coordinates`: the system in which a plan's operations cost least."""
    options = completed(SearchOptions, options)
    workload, settings = load_plan(plan), read_options(options)
    if not workload.model:
        cause = "this plan calls programs, which have no coordinates"
        raise InputError(cause, "give a plan on points", workload.location)
    if workload.tables:
        remedy = "give the plan with its formulas"
        raise InputError(
            "this plan has tables, which fix its coordinates", remedy, workload.location
        )
    if settings.curve or settings.target is not None:
        remedy = "leave them out; put what holds of the curve in the plan, as `assume a = -3`"
        raise InputError("`--curve` and `--target` are not for a search for coordinates", remedy)
    characteristic, names = workload.model.characteristic, workload.model.constants.names
    base = f"by-value,thesis,{workload.cost}"
    model = CostModel.parse(options["cost"], characteristic, base, names)
    return coordinates.find_coordinates(workload, model, settings, progress)


def coordinates_for(
    source: str, options: OptimizeOptions, format_name: str, progress: Progress
) -> CoordinatesLog:
    if format_name != "op":
        raise InputError(f"a plan cannot be written as {format_name}", "leave `--format` out")
    shared = cast(SearchOptions, {key: x for key, x in options.items() if key != "front"})
    choice = find_coordinates(source, progress=progress, **shared)
    return CoordinatesLog(
        choice, command_line(["derive", source, "--coordinates"], SearchOptions, shared)
    )


def _with_budget(options: OptimizeOptions) -> OptimizeOptions:
    is_given = options["moves"] is not None or options["seconds"] is not None
    return options if is_given else {**options, "moves": _DEFAULT_MOVES}


def _derive(
    claim: Formula, options: OptimizeOptions, progress: Progress, searches: int = 1
) -> Result:
    settings = read_options(options, options["front"]).shared_among(searches)
    model = cost_model(options["cost"], claim, settings.curve, options["lanes"])
    return search.derive(claim, model, settings, progress)
