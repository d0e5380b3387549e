"""Runs an agenda. A job starts from what earlier rounds found, so its timing changes nothing."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import product

from opgen.campaign.admission import admitted
from opgen.campaign.jobs import Answer, Job
from opgen.campaign.standings import Standings
from opgen.campaign.store import Agenda, Find, Key, Store
from opgen.campaign.workers import Workers
from opgen.errors import OpgenError
from opgen.progress import Progress

_STARTS = (0, 1, 0, 2)  # by seed: half start from the best, the others from the next two
_QUEUED = 2  # jobs for each worker
_POLL_SECONDS = 1


@dataclass(frozen=True)
class Failure:
    input: str
    cause: str
    jobs: int


class Rounds:
    def __init__(self, store: Store, agenda: Agenda, progress: Progress) -> None:
        self._store, self._agenda, self._progress = store, agenda, progress
        self._subjects = store.subjects()
        self._running: dict[Future[Answer], tuple[Key, Find | None]] = {}
        self._failures = Counter[tuple[int, str]]()
        self.done = store.count_done(agenda)

    @property
    def failures(self) -> tuple[Failure, ...]:
        """These are not stored, so the next run tries them again."""
        failures = sorted(self._failures.items())
        return tuple(Failure(self._subjects[x].label, cause, n) for (x, cause), n in failures)

    def run(self, workers: Workers) -> None:
        for number in range(1, self._agenda.rounds + 1):
            for key, start in self._jobs(number):
                subject = self._subjects[key.subject]
                text = start.text if start else subject.text
                job = Job(text, key.cost, key.moves, key.search_seed, subject.allow_exceptions)
                self._running[workers.submit(job)] = key, start
                while len(self._running) >= _QUEUED * workers.count():
                    self._collect(number)
            while self._running:
                self._collect(number)

    def _keys(self, number: int) -> Iterator[Key]:
        """A subject's later rounds wait until its earlier ones have no failed job."""
        x, failed = self._agenda, {subject for subject, _ in self._failures}
        for subject, cost in product((n for n in x.subjects if n not in failed), x.costs):
            yield from (Key(subject, number, cost, x.moves, seed) for seed in range(x.seeds))

    def _jobs(self, number: int) -> Iterator[tuple[Key, Find | None]]:
        """Those still to do, each with its start if that is not the subject itself."""
        group, starts = None, []
        for key in (key for key in self._keys(number) if not self._store.is_done(key)):
            if number > 1 and group != (key.subject, key.cost):
                group = key.subject, key.cost
                standings = Standings(self._store, self._subjects[key.subject], number)
                starts = standings.ranked(key.cost)
            start = starts[_STARTS[key.seed % len(_STARTS)] % len(starts)] if starts else None
            yield key, start if start and start.id else None

    def _collect(self, number: int) -> None:
        failed = f", {self._failures.total()} failed" if self._failures else ""
        self._progress(f"round {number}: {self.done} of {self._agenda.size} jobs done{failed}")
        for future in wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done:
            key, start = self._running.pop(future)
            if cause := self._keep(key, start, future.result()):
                self._failures[key.subject, cause] += 1
            else:
                self.done += 1

    def _keep(self, key: Key, start: Find | None, answer: Answer) -> str:
        """Stores a job's finds, or says why not."""
        subject = self._subjects[key.subject]
        if answer.error:
            return answer.error
        try:
            front = [admitted(x, subject.text, subject.allow_exceptions) for x in answer.front]
        except OpgenError as error:
            return f"a worker's formula was refused: {error.cause}"
        self._store.finish(key, start, answer.seconds, front)
        return ""
