"""The tubes that have been received."""

import re
from dataclasses import dataclass

from .errors import Refused, Shortage

# The probe cannot reach the last microlitres in a tube.
DEAD_VOLUME = 50

_BARCODE = re.compile(r"[A-Z][A-Z0-9-]{1,15}")


@dataclass
class Sample:
    barcode: str
    patient: str
    volume: int
    clotted: bool = False

    def require(self, volume: int) -> None:
        if self.volume - volume < DEAD_VOLUME:
            raise Shortage("too little sample")


class Rack:
    def __init__(self):
        self._samples: dict[str, Sample] = {}

    def receive(self, barcode: str, patient: str, volume: int) -> Sample:
        if not _BARCODE.fullmatch(barcode):
            raise Refused(f"{barcode!r} is not a barcode")
        if barcode in self._samples:
            raise Refused(f"{barcode} has been received before")
        if volume <= DEAD_VOLUME:
            raise Refused(f"{barcode} is as good as empty")
        sample = self._samples[barcode] = Sample(barcode, patient, volume)
        return sample

    def get(self, barcode: str) -> Sample:
        if barcode not in self._samples:
            raise Refused(f"{barcode} has not been received")
        return self._samples[barcode]
