"""The analysers, and the choice between them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from .errors import Refused
from .orders import Order
from .positions import Positions
from .reagents import Reagents


@dataclass(frozen=True)
class Analyser:
    name: str
    positions: int
    assays: tuple[str, ...]


class Station:
    """An analyser at work."""

    def __init__(self, analyser: Analyser):
        if analyser.positions < 1:
            raise ValueError(f"{analyser.name} needs a position")
        self.analyser = analyser
        self.positions = Positions(analyser.positions)
        self.reagents = Reagents()
        self.in_service = True


class Stations:
    def __init__(self, analysers: Iterable[Analyser]):
        self._stations: dict[str, Station] = {}
        for analyser in analysers:
            if analyser.name in self._stations:
                raise ValueError(f"two analysers are called {analyser.name}")
            self._stations[analyser.name] = Station(analyser)

    def __getitem__(self, name: str) -> Station:
        return self._stations[name]

    def choose(self, assay: str, orders: Iterable[Order], now: float) -> str:
        """One that has reagent if possible; then the one with the fewest open orders to a position; then the first."""
        able = [one for one in self._stations.values() if one.in_service and assay in one.analyser.assays]
        if not able:
            raise Refused(f"no analyser in service does {assay}")
        load = Counter(order.analyser for order in orders if order.is_open)

        def burden(station: Station) -> tuple[bool, float]:
            return not station.reagents.doses(assay, now), load[station.analyser.name] / station.analyser.positions

        return min(able, key=burden).analyser.name
