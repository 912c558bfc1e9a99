"""The reagent packs on board one analyser."""

from collections import defaultdict
from dataclasses import dataclass
from math import inf

from .errors import Shortage


@dataclass
class Pack:
    lot: str
    doses: int
    expires: float = inf


class Reagents:
    def __init__(self):
        self._packs: dict[str, list[Pack]] = defaultdict(list)

    def load(self, assay: str, pack: Pack) -> None:
        if pack.doses < 1:
            raise ValueError("a pack needs at least one dose")
        self._packs[assay].append(pack)

    def doses(self, assay: str, now: float) -> int:
        return sum(pack.doses for pack in self._usable(assay, now))

    def take(self, assay: str, now: float) -> str:
        """Use a dose from the pack that expires first, and return its lot."""
        pack = min(self._usable(assay, now), key=lambda pack: pack.expires, default=None)
        if pack is None:
            raise Shortage("no reagent")
        pack.doses -= 1
        return pack.lot

    def _usable(self, assay: str, now: float) -> list[Pack]:
        return [pack for pack in self._packs[assay] if pack.doses and now < pack.expires]
