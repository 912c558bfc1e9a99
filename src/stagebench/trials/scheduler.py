"""The Scheduler seam: the order of a run's trials, and which of them are still needed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from stagebench.configuration.matrix import Matrix
from stagebench.records.manifest import Manifest, RaceManifest
from stagebench.records.result import Record, Trial
from stagebench.serving.host import host_of


class SchedulerView(Protocol):
    """What a scheduler has of the open run."""

    manifest: Manifest

    def note_race(self, race: RaceManifest) -> None:
        """Saves what a later start must know."""


class Scheduler:
    """This one runs every trial. It lives in the controller, and under xdist is called from several threads."""

    settings: RaceManifest | None = None
    """A scheduler that has these hands out each item itself, with next_item."""

    def order(self, trials: Sequence[Trial], matrix: Matrix) -> list[int]:
        """Their indices: model by model on each rig, so that each is loaded once; and the rigs in turn."""
        rank, queued, places = {name: n for n, name in enumerate(matrix.models)}, Counter[str](), {}
        for number in sorted(range(len(trials)), key=lambda number: rank[trials[number].model]):
            queued[host := host_of(matrix, trials[number].model)] += 1
            places[number] = queued[host], rank[trials[number].model]
        return sorted(places, key=places.__getitem__)

    def begin(self, run: SchedulerView, trials: Mapping[str, Trial], stored: Iterable[Record]) -> None:
        """Once the run is open. `trials` are by pytest item, and `stored` is what earlier starts of it left."""

    def next_item(self) -> str | None:
        """Asked when a worker is free. After None it is asked again as trials end, until none is under way."""
        raise NotImplementedError

    def needs(self, trial: Trial) -> bool:
        """Asked just before a trial starts. One that is not needed is no fault, and counts in no rate."""
        return True

    def observe(self, record: Record) -> None:
        """Told as each trial ends for good, and not when it is put off."""
