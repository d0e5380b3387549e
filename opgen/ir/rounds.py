"""The time of a program on a machine that does several products with one instruction stream.

Such a *round* of products costs what its dearest one does, and begins when all its operands are
ready.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

UNIT = 1_000_000  # the price of a product; prices are whole so that no choice hangs on rounding

_TIE = 100  # the serial price counts this many times less, so that idle work is never free


class Task(NamedTuple):
    """One operation. If it is no product, it works on whole vectors beside its like."""

    price: int
    is_product: bool
    operands: tuple[int, ...]  # earlier tasks, by position


@dataclass(frozen=True)
class Timing:
    """`issue` is the time if nothing had to wait, and `latency` that of the longest chain."""

    rounds: tuple[tuple[int, ...], ...]
    issue: int
    latency: int
    serial: int

    @property
    def price(self) -> float:
        """In products. A processor hides about half of the latency."""
        return ((self.issue + self.latency) // 2 + self.serial // _TIE) / UNIT


def timing(tasks: Sequence[Task], lanes: int) -> Timing:
    """The better of two list schedules: with squares in rounds of their own, or beside products."""
    urgency = [task.price for task in tasks]
    for i in reversed(range(len(tasks))):
        for operand in tasks[i].operands:
            urgency[operand] = max(urgency[operand], tasks[operand].price + urgency[i])
    needs: list[int] = []  # the products that each task waits for, as bits
    for task in tasks:
        bits = 0
        for operand in task.operands:
            bits |= 1 << operand if tasks[operand].is_product else needs[operand]
        needs.append(bits)
    products = sorted((i for i, x in enumerate(tasks) if x.is_product), key=lambda i: -urgency[i])
    prices = {tasks[i].price for i in products}
    plans = (_rounds(tasks, products, needs, lanes, x) for x in (False, True)[: len(prices) or 1])
    return min((timed(tasks, rounds, lanes) for rounds in plans), key=lambda x: x.price)


def _rounds(
    tasks: Sequence[Task], products: Sequence[int], needs: Sequence[int], lanes: int, mixes: bool
) -> list[tuple[int, ...]]:
    """The most urgent product leads each round. Unless it `mixes`, no dearer one joins it."""
    waiting, done, rounds = list(products), 0, []
    while waiting:
        ready = [i for i in waiting if not needs[i] & ~done]
        if not mixes:
            price = tasks[ready[0]].price
            ready = [i for i in ready if tasks[i].price == price] + [
                i for i in ready if tasks[i].price < price
            ]
        rounds.append(tuple(ready[:lanes]))
        for i in rounds[-1]:
            done |= 1 << i
            waiting.remove(i)
    return rounds


def timed(tasks: Sequence[Task], rounds: Sequence[tuple[int, ...]], lanes: int) -> Timing:
    """For any grouping of the products in which each comes after those that it needs."""
    finished: dict[int, int] = {}
    others = [i for i, task in enumerate(tasks) if not task.is_product]
    issue = sum(tasks[i].price // (lanes if tasks[i].price < UNIT else 1) for i in others)

    def start(i: int) -> int:
        return max([finished[x] for x in tasks[i].operands], default=0)

    for products in (*rounds, ()):
        blocked = []
        for i in others:
            if all(x in finished for x in tasks[i].operands):
                finished[i] = start(i) + tasks[i].price
            else:
                blocked.append(i)
        others = blocked
        if products:
            price = max(tasks[i].price for i in products)
            finished |= dict.fromkeys(products, max(map(start, products)) + price)
            issue += price
    serial = sum(task.price for task in tasks)
    return Timing(tuple(rounds), issue, max(finished.values(), default=0), serial)


def task(kind: str, price: float, operands: Sequence[int]) -> Task:
    """A product by a constant takes a lane if it costs half a product or more."""
    is_product = kind in ("M", "S") or (kind in ("D", "C") and price >= 0.5)
    return Task(round(price * UNIT), is_product, tuple(operands))
