"""The answers that a lock records, so that vendored code can be made again without a search."""

from collections.abc import Callable, Mapping

NO_FORMULA = ""  # the answer for a job that no formula did

# opgen 0.1 spelt out each workload's weights.
_OLD_WORKLOADS = {
    "1 double, 0.12 add, 0.1 mixed-add": "windows",
    "1 triple, 0.3 mixed-add": "triple-and-add",
    "1 mixed-add, 0.3 add": "halve-and-add",
    "1 double, 0.333 mixed-add": "atomic blocks",
    "1 double, 1.5 mixed-add": "cyclic-window",
    "1 U = tau(P), 0.667 mixed-add": "tau-smart",
    "1 U = tau(P), 0.4 mixed-add": "tau-naf",
    "1 U = tau(P), 0.25 mixed-add": "tau-window",
    "2 U = tau(P), 0.25 mixed-add, 0.02 U = P + mu*tau(P)": "factored digits",
    "0 U = tau(P), 0.25 mixed-add, 0.02 U = P + mu*tau(P)": "factored digits",
}


def coordinates_key(workload: str) -> str:
    return f"coordinates for {workload}"


def upgraded(pins: Mapping[str, str]) -> dict[str, str]:
    """The pins of any earlier version, under today's keys."""
    renamed = {coordinates_key(old): coordinates_key(new) for old, new in _OLD_WORKLOADS.items()}
    return {renamed.get(key, key): answer for key, answer in pins.items()}


class Pins:
    """`earlier` are the `answers` of another run. Those that are not asked for are dropped."""

    def __init__(self, earlier: Mapping[str, str] | None) -> None:
        self.earlier = upgraded(earlier or {})
        self.answers: dict[str, str] = {}

    def decide(
        self, key: str, search: Callable[[], str], still_holds: Callable[[str], bool] | None = None
    ) -> str:
        """The earlier answer, if there is one that still holds, and else the result of `search`."""
        if key not in self.answers:
            answer = self.earlier.get(key)
            if answer is None or (still_holds and not still_holds(answer)):
                answer = search()
            self.answers[key] = answer
        return self.answers[key]
