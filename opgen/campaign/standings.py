"""Ranks what was found for one subject. The order in which it was stored has no say."""

import math
import shlex
from dataclasses import replace

from opgen.campaign.admission import admitted
from opgen.campaign.jobs import is_bare, prices, read
from opgen.campaign.store import Damage, Find, Key, Store, Subject
from opgen.errors import OpgenError
from opgen.ir.cost import Cost, cost_of, parse_counts
from opgen.ir.formula import Formula
from opgen.report.search import credited
from opgen.search.derive import DERIVED
from opgen.search.front import counts_of, pareto_front

_TIE_BREAK = "default"


class Standings:
    def __init__(self, store: Store, subject: Subject, before_round: float = math.inf) -> None:
        self._store, self.subject = store, subject
        self._finds = store.finds(subject.id, before_round)
        try:
            self.start = read(subject.text)
            # The subject's own program, if it has one, is the find with number 0. It wins ties.
            self.own = None
            if not is_bare(subject.text):
                self.own = Find(0, subject.text, str(cost_of(self.start)))
                self._finds.insert(0, self.own)
            self._costs = {x: Cost(tuple(parse_counts(x.counts).items())) for x in self._finds}
        except OpgenError as error:
            raise Damage(f"what it holds of {subject.label} cannot be read") from error

    def price(self, find: Find, cost: str) -> float:
        model = prices(cost, self.start.characteristic)
        return model.price(cost_of(read(find.text)) if model.is_by_value else self._costs[find])

    def ranked(self, cost: str) -> list[Find]:
        """The cheapest first, and one for each count of operations."""
        finds = sorted(self._finds, key=lambda x: (self.price(x, cost), self.price(x, _TIE_BREAK)))
        first: dict[str, Find] = {}
        for find in finds:
            first.setdefault(find.counts, find)
        return list(first.values())

    def front(self, cost: str) -> list[Find]:
        return pareto_front(self.ranked(cost), lambda find: counts_of(self._costs[find]))

    def formula(self, find: Find) -> Formula:
        """Proved once more, with its source and the commands that find it again."""
        try:
            _, counts = admitted(find.text, self.subject.text, self.subject.allow_exceptions)
        except OpgenError as error:
            raise Damage(f"a formula for {self.subject.label} is no longer proved") from error
        if counts != find.counts:
            raise Damage(f"a formula for {self.subject.label} has another's cost")
        if find is self.own:
            return self.start
        history = self._store.history(find)
        commands = "; then ".join(self._command(key, key is history[0]) for key in history)
        if self.own:
            return credited(read(find.text), self.start, commands)
        return replace(read(find.text), source=DERIVED, note=commands, stated_cost=counts)

    def _command(self, key: Key, is_first: bool) -> str:
        """`found.op` stands for a formula that the command before wrote."""
        words = ["opgen", "derive" if is_first and not self.own else "optimize"]
        words += [self.subject.label if is_first else "found.op", "--cost", key.cost]
        words += ["--moves", str(key.moves), "--seed", str(key.search_seed), "--brief", "--front"]
        return shlex.join(words + ["--allow-exceptions"] * self.subject.allow_exceptions)
