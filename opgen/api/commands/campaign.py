"""`opgen campaign`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from opgen.api.options import CampaignOptions
from opgen.campaign.export import Best, export
from opgen.campaign.rounds import Failure, Rounds
from opgen.campaign.store import Agenda, Store, is_campaign, open_store
from opgen.campaign.workers import dask_workers, local_workers
from opgen.errors import InputError, Location
from opgen.flags import completed
from opgen.ir.cost import CostModel
from opgen.ir.formula import Formula
from opgen.library import format_op
from opgen.library.inputs import read_claims
from opgen.progress import Progress, silent
from opgen.report.text import printable

_DEFAULTS = Agenda((), ("default",), seeds=4, moves=10_000, rounds=2)


@dataclass(frozen=True)
class Campaign:
    done: int  # jobs, with those of earlier runs
    total: int
    results: tuple[Best, ...]
    failures: tuple[Failure, ...]
    errors: tuple[InputError, ...]  # of the inputs that were not read


def campaign(
    folder: str | Path,
    inputs: Iterable[str | Path] = (),
    *,
    progress: Progress = silent,
    **keywords: Unpack[CampaignOptions],
) -> Campaign:
    """Without inputs it takes up the last run, changed by the options that are given."""
    folder, arguments, options = Path(folder), list(inputs), completed(CampaignOptions, keywords)
    costs = _costs(options["cost"])
    if options["scheduler"] and options["workers"]:
        raise InputError("`--scheduler` and `--workers` are both given", "choose one")
    errors: list[InputError] = []
    subjects = list(_subjects(arguments, options["derive"], costs, errors, progress))
    if errors and not subjects:
        raise errors[0]
    if not subjects and not is_campaign(folder):
        raise _nothing_to_resume(folder)
    with open_store(folder) as store:
        last = _agenda(store, subjects, options)
        if not last:
            raise _nothing_to_resume(folder)
        agenda = replace(
            last,
            costs=costs or last.costs,
            seeds=options["seeds"] or last.seeds,
            moves=last.moves if options["moves"] is None else options["moves"],
            rounds=options["rounds"] or last.rounds,
        )
        store.set_agenda(agenda)
        rounds = Rounds(store, agenda, progress)
        address, count = options["scheduler"], options["workers"] or _cores()
        with dask_workers(address) if address else local_workers(count) as workers:
            rounds.run(workers)
        progress("writing the fronts")
        results = tuple(export(store, agenda, folder))
    return Campaign(rounds.done, agenda.size, results, rounds.failures, tuple(errors))


def _agenda(
    store: Store, subjects: Sequence[tuple[str, str]], options: CampaignOptions
) -> Agenda | None:
    if subjects:
        numbers = store.add_subjects(subjects, options["allow_exceptions"])
        return replace(_DEFAULTS, subjects=tuple(numbers))
    if options["derive"] or options["allow_exceptions"]:
        cause = "`--derive` and `--allow-exceptions` say how to take inputs, and none is given"
        raise InputError(cause, "name the inputs again, or leave the flag out to resume")
    return store.agenda()


def _costs(given: Sequence[str]) -> tuple[str, ...]:
    costs = [cost.strip() or "default" for cost in ([given] if isinstance(given, str) else given)]
    for cost in costs:
        CostModel.parse(cost, constants=None)
    return tuple(dict.fromkeys(costs))


def _subjects(
    arguments: Sequence[str | Path],
    derives: bool,
    costs: Sequence[str],
    errors: list[InputError],
    progress: Progress,
) -> Iterator[tuple[str, str]]:
    """Each input's label and text. What cannot be read joins `errors`."""
    constants: set[str] = set()
    for found in read_claims(arguments, whole_operations=derives):
        progress(f"reading {found.label}")
        try:
            formula = found.formula()
        except InputError as error:
            errors.append(error)
            continue
        constants.update(formula.constants.names)
        yield printable(found.label), format_op([_bare(formula) if derives else formula])
    for cost in costs if arguments and not errors else ():
        CostModel.parse(cost, constants=sorted(constants))  # a name that no input has is a slip


def _bare(formula: Formula) -> Formula:
    program = replace(formula.program, steps=())
    return replace(formula, program=program, source="", note="", stated_cost="", dialect=None)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _nothing_to_resume(folder: Path) -> InputError:
    remedy = "name what to search, as in `opgen campaign DIR shortw/jacobian/double`"
    return InputError("there is no campaign to resume here", remedy, Location(str(folder)))
