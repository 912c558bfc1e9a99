"""Orders and their states."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum, StrEnum

from .assays import Assay
from .ports import Clock
from .samples import Sample


class Priority(IntEnum):
    STAT = 0
    URGENT = 1
    ROUTINE = 2


class Status(StrEnum):
    OPEN = "open"
    DONE = "done"
    FAILED = "failed"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"


@dataclass(eq=False)
class Order:
    number: int
    sample: Sample
    assay: Assay
    priority: Priority
    analyser: str
    placed: float
    status: Status = Status.OPEN
    ended: float | None = None
    value: float | None = None
    lot: str = ""
    note: str = ""
    reported: bool = False

    @property
    def is_open(self) -> bool:
        return self.status is Status.OPEN

    @property
    def rank(self) -> tuple[int, int]:
        """The lower goes first."""
        return self.priority, self.number


class OrderBook:
    def __init__(self, clock: Clock):
        self._clock = clock
        self._orders: list[Order] = []
        self._by_sample: dict[str, list[Order]] = defaultdict(list)
        self._listeners: list[Callable[[Order], None]] = []

    def __iter__(self) -> Iterator[Order]:
        return iter(self._orders)

    def on_end(self, listener: Callable[[Order], None]) -> None:
        self._listeners.append(listener)

    def add(self, sample: Sample, assay: Assay, priority: Priority, analyser: str) -> Order:
        order = Order(len(self._orders) + 1, sample, assay, priority, analyser, self._clock.now())
        self._orders.append(order)
        self._by_sample[sample.barcode].append(order)
        return order

    def open_for(self, barcode: str) -> list[Order]:
        return [order for order in self._by_sample[barcode] if order.is_open]

    def unreported(self, barcode: str) -> list[Order]:
        """Those that have ended, in the order in which they were placed."""
        return [order for order in self._by_sample[barcode] if not (order.is_open or order.reported)]

    def mark_reported(self, orders: list[Order]) -> None:
        for order in orders:
            order.reported = True

    def end(self, order: Order, status: Status, value: float | None = None, note: str = "") -> bool:
        """False if it had ended already."""
        if not order.is_open:
            return False
        order.status, order.value, order.note = status, value, note
        order.ended = self._clock.now()
        for listener in self._listeners:
            listener(order)
        return True
