"""What the reception desk, the wards and the technicians call."""

from collections.abc import Iterable
from math import inf

from . import turnaround
from .assays import Assay
from .dispatch import Dispatcher
from .errors import Refused
from .orders import Order, OrderBook, Priority, Status
from .panels import Panels
from .ports import Clock, Instruments, Records, SystemClock
from .reagents import Pack
from .runner import Runner
from .samples import Rack, Sample
from .stations import Analyser, Stations
from .tasks import Tasks


class Lab:
    def __init__(
        self,
        assays: Iterable[Assay],
        analysers: Iterable[Analyser],
        instruments: Instruments,
        records: Records,
        clock: Clock | None = None,
    ):
        self._clock = clock or SystemClock()
        self._assays = {assay.code: assay for assay in assays}
        self._panels = Panels(self._assays)
        self._stations = Stations(analysers)
        self._rack = Rack()
        self._tasks = Tasks()
        self._book = OrderBook(self._clock)
        self._runner = Runner(self._book, self._stations, instruments, self._clock, self._tasks)
        self._dispatcher = Dispatcher(self._book, records, self._clock, self._tasks)

    def receive(self, barcode: str, patient: str, volume: int = 2000) -> Sample:
        return self._rack.receive(barcode, patient, volume)

    def order(self, barcode: str, assay: str, priority: Priority = Priority.ROUTINE) -> Order:
        sample = self._rack.get(barcode)
        if sample.clotted:
            raise Refused(f"{barcode} is clotted")
        if assay not in self._assays:
            raise Refused(f"we do not offer {assay}")
        analyser = self._stations.choose(assay, self._book, self._clock.now())
        order = self._book.add(sample, self._assays[assay], priority, analyser)
        self._runner.start(order)
        return order

    def define_panel(self, name: str, members: Iterable[str]) -> None:
        self._panels.define(name, members)

    def request(self, barcode: str, names: Iterable[str], priority: Priority = Priority.ROUTINE) -> list[Order]:
        """Place a form's assays and panels, all or none. An assay that is already open on the sample is left out."""
        under_way = {order.assay.code for order in self._book.open_for(barcode)}
        assays = [assay for assay in self._panels.expand(names) if assay not in under_way]
        for assay in assays:
            self._stations.choose(assay, (), self._clock.now())
        return [self.order(barcode, assay, priority) for assay in assays]

    def withdraw(self, order: Order, reason: str = "") -> bool:
        """False if it comes too late."""
        return self._runner.stop(order, Status.WITHDRAWN, reason)

    def withdraw_sample(self, barcode: str, reason: str = "") -> None:
        for order in self._book.open_for(self._rack.get(barcode).barcode):
            self.withdraw(order, reason)

    def load_reagent(self, analyser: str, assay: str, lot: str, doses: int, expires: float = inf) -> None:
        self._stations[analyser].reagents.load(assay, Pack(lot, doses, expires))

    def doses(self, analyser: str, assay: str) -> int:
        return self._stations[analyser].reagents.doses(assay, self._clock.now())

    def set_in_service(self, analyser: str, in_service: bool) -> None:
        """An analyser that is out of service finishes its orders, and is given no more."""
        self._stations[analyser].in_service = in_service

    def queue_length(self, analyser: str) -> int:
        """The orders that are waiting for a position."""
        return self._stations[analyser].positions.waiting

    def overdue(self) -> list[Order]:
        return turnaround.overdue(self._book, self._clock.now())

    def figures(self) -> dict[Priority, turnaround.Figures]:
        return turnaround.figures(self._book)

    async def drain(self) -> None:
        await self._tasks.drain()
