"""Takes each order from placing to result, in a task of its own."""

import asyncio

from .assays import Curve
from .calibration import Calibrations
from .errors import Clot, InstrumentError, Shortage
from .orders import Order, OrderBook, Status
from .ports import Clock, Instruments
from .stations import Stations
from .tasks import Tasks


class Runner:
    def __init__(self, book: OrderBook, stations: Stations, instruments: Instruments, clock: Clock, tasks: Tasks):
        self._book = book
        self._stations = stations
        self._instruments = instruments
        self._clock = clock
        self._tasks = tasks
        self._calibrations = Calibrations(instruments, clock, tasks)
        self._work: dict[Order, asyncio.Task] = {}

    def start(self, order: Order) -> None:
        task = self._work[order] = self._tasks.spawn(self._run(order), f"order {order.number}")
        task.add_done_callback(lambda _: self._work.pop(order))

    def stop(self, order: Order, status: Status, note: str = "") -> bool:
        """End an order from outside. False if it had ended already."""
        if not self._book.end(order, status, note=note):
            return False
        self._work[order].cancel()
        return True

    async def _run(self, order: Order) -> None:
        try:
            value = await self._result(order)
        except asyncio.CancelledError:
            self._book.end(order, Status.WITHDRAWN)
            raise
        except Clot:
            self._reject(order)
        except (InstrumentError, Shortage) as error:
            self._book.end(order, Status.FAILED, note=str(error))
        else:
            self._book.end(order, Status.DONE, round(value, order.assay.decimals))

    def _reject(self, order: Order) -> None:
        order.sample.clotted = True
        self._book.end(order, Status.REJECTED, note="clotted")
        for other in self._book.open_for(order.sample.barcode):
            self.stop(other, Status.REJECTED, "clotted")

    async def _result(self, order: Order) -> float:
        positions = self._stations[order.analyser].positions
        while True:
            await self._calibrations.ensure(order.analyser, order.assay)
            async with positions.hold(order.rank):
                # The wait may have outlasted the curve.
                if curve := self._calibrations.current(order.analyser, order.assay):
                    return await self._read(order, curve)

    async def _read(self, order: Order, curve: Curve) -> float:
        """A dilution counts as part of the first measurement, and is read from the same curve."""
        for dilution in (1, order.assay.dilution):
            value = curve.concentration(await self._measure(order, dilution))
            if value <= order.assay.top:
                return value * dilution
        raise InstrumentError("above the measuring range")

    async def _measure(self, order: Order, dilution: int) -> float:
        sample, assay = order.sample, order.assay
        sample.require(assay.volume)
        order.lot = self._stations[order.analyser].reagents.take(assay.code, self._clock.now())
        sample.volume -= assay.volume
        call = self._instruments.measure(order.analyser, sample.barcode, assay.code, dilution)
        measurement = self._tasks.spawn(call, f"measurement for order {order.number}")
        try:
            return await asyncio.shield(measurement)
        except asyncio.CancelledError:
            # The instrument carries on, so the caller must go on holding its position.
            await measurement
            raise
