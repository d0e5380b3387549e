"""Orders a formula's steps so that a CPU can overlap each with the one before it.

A kernel is longer than the window in which a CPU reorders instructions, and one that waits for its
neighbour's last carry leaves most units idle.
"""

from collections.abc import Container, Sequence

from opgen.ir.program import Step

# In the time that an addition takes to issue: how long a step occupies the CPU, and its latency.
_PRODUCT = (6, 11)
_OTHER = (1, 3)


def overlapped(steps: Sequence[Step], products: Container[str]) -> list[Step]:
    """Of the steps that can start soonest, always the one with the longest chain after it."""
    times = {step.target: _PRODUCT if step.target in products else _OTHER for step in steps}
    after = dict.fromkeys(times, 0)
    for step in reversed(steps):
        after[step.target] += times[step.target][1]
        for name in times.keys() & step.reads:
            after[name] = max(after[name], after[step.target])
    ready: dict[str, int] = {}
    order: list[Step] = []
    now = 0

    def start(step: Step) -> int:
        return max([now, *(ready[name] for name in step.reads if name in times)])

    while waiting := [step for step in steps if step.target not in ready]:
        able = (x for x in waiting if all(name in ready for name in times.keys() & x.reads))
        step = min(able, key=lambda x: (start(x), -after[x.target]))
        now, ready[step.target] = [start(step) + time for time in times[step.target]]
        order.append(step)
    return order
