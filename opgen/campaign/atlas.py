"""Gathers a campaign's subjects by what they compute, and picks each group's best."""

from collections.abc import Sequence

from opgen.campaign.jobs import prices
from opgen.campaign.standings import Standings
from opgen.campaign.store import Store
from opgen.progress import Progress
from opgen.report.atlas import Atlas, Record, Topic, topic_of
from opgen.report.page import PricedFormula


def atlas_of(store: Store, costs: Sequence[str], progress: Progress) -> Atlas:
    groups: dict[Topic, list[Standings]] = {}
    for subject in store.subjects().values():
        if store.was_searched(subject.id):
            standings = Standings(store, subject)
            groups.setdefault(topic_of(standings.start), []).append(standings)
    records = {}
    for topic, group in groups.items():
        progress(f"proving {group[0].subject.label}")
        records[topic] = [_record(group, cost) for cost in costs]
    return Atlas(tuple(costs), records, *store.effort())


def _record(group: Sequence[Standings], cost: str) -> Record:
    """Of finds that tie, that with the cheapest start, so that no saving is overstated."""
    model = prices(cost, group[0].start.characteristic)
    given = {x: x.price(x.own, cost) for x in group if x.own}
    finds = {x: x.ranked(cost)[0] for x in sorted(group, key=lambda x: given.get(x, 1e9))}
    best = min(finds, key=lambda x: x.price(finds[x], cost))
    return Record(
        PricedFormula(best.formula(finds[best]), model),
        PricedFormula(best.start, model) if best.own else None,
        min(given.values(), default=None),
    )
