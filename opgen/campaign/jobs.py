"""One search of a campaign. It travels as text, so a worker needs none of the user's files."""

import json
import time
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from threading import Lock

from opgen.dsl.bare import BareClaim
from opgen.errors import OpgenError
from opgen.ir.cost import CostModel
from opgen.ir.formula import Formula
from opgen.library import format_op, parse
from opgen.search.derive import derive
from opgen.search.optimize import optimize
from opgen.search.options import Options
from opgen.search.walk import Budget
from opgen.version import VERSION

_ONE_AT_A_TIME = Lock()  # a Dask worker may have several threads, and the readers keep state


@dataclass(frozen=True)
class Job:
    start: str  # an `.op` file; if its formula has no statements, it is derived
    cost: str
    moves: int
    seed: int
    allow_exceptions: bool
    version: str = VERSION

    def as_line(self) -> str:
        return json.dumps(asdict(self))


@dataclass(frozen=True)
class Answer:
    """What a worker says. None of it is trusted."""

    front: tuple[str, ...] = ()
    seconds: float = 0  # of CPU
    error: str = ""

    @classmethod
    def from_line(cls, line: str) -> "Answer":
        try:
            said = json.loads(line)
            seconds = max(0.0, float(said["seconds"]))
            return cls(tuple(map(str, said["front"])), seconds, str(said["error"]))
        except (ValueError, TypeError, KeyError):
            return cls(error="its worker's answer cannot be read")


def run_job(line: str) -> str:
    """From a job to its answer, each as a line of JSON."""
    try:
        with _ONE_AT_A_TIME:
            answer = _search(Job(**json.loads(line)))
    except OpgenError as error:
        answer = Answer(error=error.cause)
    except Exception as error:  # a fault in one search must not end the others
        answer = Answer(error=f"internal error: {error!r}")
    return json.dumps(asdict(answer))


def _search(job: Job) -> Answer:
    if job.version != VERSION:
        return Answer(error=f"its worker has opgen {VERSION}, and not {job.version}")
    began, start = time.process_time(), read(job.start)
    options = Options(
        Budget(job.moves), job.seed, allow_exceptions=job.allow_exceptions, is_brief=True
    )
    search = derive if is_bare(job.start) else optimize
    result = search(start, prices(job.cost, start.characteristic), options)
    if result.was_interrupted:
        return Answer(error="its worker was interrupted")
    finds = dict.fromkeys(x for x in (result.formula, *result.front) if x is not start)
    return Answer(tuple(map(anonymous_text, finds)), time.process_time() - began)


def prices(cost: str, characteristic: int) -> CostModel:
    """A constant that one formula lacks may be another's, so any may have a price."""
    return CostModel.parse(cost, characteristic, constants=None)


def anonymous_text(formula: Formula) -> str:
    """Without its history, so that one program found twice is one text."""
    return format_op([replace(formula, source="", note="", stated_cost="")])


def read(text: str) -> Formula:
    return _read(text)[0]


def is_bare(text: str) -> bool:
    return _read(text)[1]


@lru_cache(256)
def _read(text: str) -> tuple[Formula, bool]:
    """The formula comes last, after any programs that its claims call."""
    document = parse(text, "<campaign>")
    if not document.formula_names:
        raise OpgenError("it holds no formula")
    try:
        return document.formula(document.formula_names[-1]), False
    except BareClaim as bare:
        return bare.claim, True
