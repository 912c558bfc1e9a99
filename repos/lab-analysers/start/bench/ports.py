"""What the bench needs from the world outside."""

import asyncio
import time
from typing import Protocol


class Instruments(Protocol):
    """Cancelling one of these calls only loses its answer: the analyser carries on."""

    async def calibrate(self, analyser: str, assay: str) -> list[tuple[float, float]]:
        """Pairs of a known concentration and its signal. May raise InstrumentError."""

    async def measure(self, analyser: str, barcode: str, assay: str, dilution: int) -> float:
        """The signal. May raise InstrumentError, as it does if the analyser has no free position."""


class Records(Protocol):
    async def send(self, report) -> None:
        """May take minutes, and may raise NotAccepted."""


class Clock(Protocol):
    def now(self) -> float:
        """In seconds."""

    async def sleep(self, seconds: float) -> None: ...


class SystemClock:
    def now(self) -> float:
        return time.time()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
