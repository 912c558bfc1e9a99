"""How long the wards wait, for the manager's monthly figures."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

from .orders import Order, Priority, Status

TARGETS = {Priority.STAT: 30 * 60, Priority.URGENT: 60 * 60, Priority.ROUTINE: 4 * 3600}


@dataclass(frozen=True)
class Figures:
    """Times are in seconds, from placing to result."""

    done: int
    median: float
    ninetieth: float
    late: int


def _percentile(ordered: list[float], percent: int) -> float:
    return ordered[ceil(len(ordered) * percent / 100) - 1]


def figures(orders: Iterable[Order]) -> dict[Priority, Figures]:
    """A priority with no results is left out."""
    times: dict[Priority, list[float]] = {}
    for order in orders:
        if order.status is Status.DONE:
            times.setdefault(order.priority, []).append(order.ended - order.placed)
    found = {}
    for priority, taken in sorted(times.items()):
        taken.sort()
        late = sum(seconds > TARGETS[priority] for seconds in taken)
        found[priority] = Figures(len(taken), _percentile(taken, 50), _percentile(taken, 90), late)
    return found


def overdue(orders: Iterable[Order], now: float) -> list[Order]:
    """The open orders that have missed their target, the most pressing first."""
    late = [order for order in orders if order.is_open and now - order.placed > TARGETS[order.priority]]
    return sorted(late, key=lambda order: order.rank)
