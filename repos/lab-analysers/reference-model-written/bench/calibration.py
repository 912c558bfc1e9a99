"""The curves of all analysers."""

import asyncio

from .assays import Assay, Curve, fit
from .ports import Clock, Instruments
from .tasks import Tasks


class Calibrations:
    def __init__(self, instruments: Instruments, clock: Clock, tasks: Tasks):
        self._instruments = instruments
        self._clock = clock
        self._tasks = tasks
        self._curves: dict[tuple[str, str], Curve] = {}
        self._running: dict[tuple[str, str], asyncio.Task] = {}

    def current(self, analyser: str, assay: Assay) -> Curve | None:
        curve = self._curves.get((analyser, assay.code))
        return curve if curve and self._clock.now() < curve.expires else None

    async def ensure(self, analyser: str, assay: Assay) -> None:
        """Return when there is a curve. Raises InstrumentError if the calibration fails."""
        key = analyser, assay.code
        if self.current(analyser, assay):
            return
        if key not in self._running:
            self._running[key] = self._tasks.spawn(self._calibrate(analyser, assay), f"calibration of {key}")
        await asyncio.shield(self._running[key])

    async def _calibrate(self, analyser: str, assay: Assay) -> None:
        """Keeps the curve itself, since nobody may be left waiting for it."""
        key = analyser, assay.code
        try:
            points = await self._instruments.calibrate(analyser, assay.code)
            self._curves[key] = fit(points, expires=self._clock.now() + assay.curve_lasts)
        finally:
            del self._running[key]
