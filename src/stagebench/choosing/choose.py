"""A race, run through pytest."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from stagebench.choosing.progress import LiveStandings, estimate
from stagebench.choosing.scheduler import RaceScheduler
from stagebench.configuration.matrix import Matrix
from stagebench.configuration.suite import Suite
from stagebench.errors import UserError
from stagebench.records.manifest import RaceManifest
from stagebench.records.result import Record, Trial
from stagebench.trials.pytest_run import PytestRequest, run_quietly
from stagebench.trials.scheduler import SchedulerView

Say = Callable[[str], None]


def require_comparable(matrix: Matrix, names: Sequence[str], prefer: str) -> None:
    models = {name: matrix.models[name] for name in names}
    if prefer == "speed" and len({model.choose for model in models.values()}) > 1:
        raise UserError(
            "--prefer speed cannot compare times that were taken with different slots or prefix reuse. "
            f"Give every entry in {matrix.path} the same choose = {{…}}, or none"
        )
    if prefer != "cost":
        return
    if unpriced := [name for name, model in models.items() if model.hosted and not model.price]:
        raise UserError(f"{matrix.where(unpriced[0])} is hosted and has no price, which --prefer cost needs")
    if len(currencies := {model.price.currency for model in models.values() if model.price}) > 1:
        raise UserError(f"--prefer cost cannot compare prices in {' and '.join(sorted(currencies))}")


class _AnnouncedRace(RaceScheduler):
    announce: Say | None = None

    def begin(self, run: SchedulerView, trials: Mapping[str, Trial], stored: Iterable[Record]) -> None:
        super().begin(run, trials, stored)
        if self.announce and self.has_work:
            self.announce("\n".join(estimate(self.race)))


def run_race(suite: Suite, settings: RaceManifest, deadline: float, options: Sequence[str], say: Say) -> bool:
    """True if the time ran out."""
    announce: Say | None = say
    while True:
        scheduler = _AnnouncedRace(settings, deadline)
        scheduler.announce, judged = announce, list[Record]()
        standings = LiveStandings(scheduler, deadline, say)

        def take(record: Record, standings: LiveStandings = standings, judged: list[Record] = judged) -> None:
            judged += [record] * record.judged
            standings(record)

        request = PytestRequest(scheduler=scheduler, on_result=take, say=say, summary=False)
        run_quietly(suite, request, ["-m", "official", "--tb=no", *options])
        if not hasattr(scheduler, "race"):
            raise UserError(f"{suite.root} has no official case for these models. `stagebench generate` makes some")
        # xdist replaces only so many crashed workers, and then ends.
        if not (scheduler.has_work and judged) or request.stopped:
            return scheduler.out_of_time and bool(scheduler.contenders)
        announce = None
