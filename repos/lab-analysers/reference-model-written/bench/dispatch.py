"""Gets reports to the record system."""

import logging
from collections import Counter

from .errors import NotAccepted
from .orders import Order, OrderBook
from .ports import Clock, Records
from .reports import Report, compose
from .tasks import Tasks

log = logging.getLogger(__name__)

FIRST_PAUSE = 5
LONGEST_PAUSE = 300


class Dispatcher:
    def __init__(self, book: OrderBook, records: Records, clock: Clock, tasks: Tasks):
        self._book = book
        self._records = records
        self._clock = clock
        self._tasks = tasks
        self._sent: Counter[str] = Counter()
        self._busy: set[str] = set()
        book.on_end(self._wake)

    def _wake(self, order: Order) -> None:
        barcode = order.sample.barcode
        if barcode not in self._busy:
            self._busy.add(barcode)
            self._tasks.spawn(self._send_all(barcode), f"reports of {barcode}")

    def _due(self, barcode: str) -> list[Order]:
        return [] if self._book.open_for(barcode) else self._book.unreported(barcode)

    async def _send_all(self, barcode: str) -> None:
        try:
            while orders := self._due(barcode):
                self._sent[barcode] += 1
                await self._deliver(compose(self._sent[barcode], orders))
                self._book.mark_reported(orders)
        finally:
            self._busy.remove(barcode)

    async def _deliver(self, report: Report) -> None:
        pause = FIRST_PAUSE
        while True:
            try:
                return await self._records.send(report)
            except NotAccepted as error:
                log.warning("report %d of %s: %s", report.number, report.barcode, error)
            await self._clock.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE)
