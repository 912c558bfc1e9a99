"""The real scheduler and the real evidence, on results that are given in advance."""

from functools import cache

from stagebench.choosing.scheduler import RaceScheduler
from stagebench.records.manifest import Manifest, ModelManifest, RaceManifest, Serving
from stagebench.records.result import Attempt, Record, Trial


@cache
def _trial(model, case):
    return Trial(model=model, case=case, family="f")


@cache
def _record(model, case, result, seconds):
    verdict = {True: "passed", False: "failed", None: "unmeasured"}[result]
    cost = {"generation_seconds": seconds, "prompt_tokens": 10, "completion_tokens": 10}
    return Record.of(_trial(model, case), [Attempt(verdict=verdict, **cost)])


class SimulatedRace:
    """`results[model][case]` is True, False, or None for unmeasured. The models share one GPU."""

    def __init__(self, results, order, *, margin=10, prefer="quality", seconds=None, load_seconds=0, prices=None):
        self.results, self.seconds, self.records, self.sequence = results, seconds or {}, [], []
        self.plan = RaceManifest(margin=margin, prefer=prefer, models=list(results), order=order)
        serving = Serving(date="", load_seconds=[load_seconds])
        models = {
            name: ModelManifest(local=True, rig="", serving=serving, price=(prices or {}).get(name)) for name in results
        }
        self.manifest = Manifest(models=models, race=self.plan)
        self.trials = {(m, c): _trial(m, c) for m in results for unit in order for c in unit}

    def note_race(self, race):
        self.manifest = self.manifest.model_copy(update={"race": race})

    def run(self, most=10**9, ahead=10, shuffle=lambda items: None):
        """As one start of `choose`, which is stopped after so many trials. Items are asked for a little ahead."""
        self.scheduler = scheduler = RaceScheduler(self.plan)
        scheduler.begin(self, self.trials, self.records)
        while most > 0 and (items := [item for _ in range(ahead) if (item := scheduler.next_item())]):
            shuffle(items)
            for model, case in items[:most]:
                self.records.append(
                    record := _record(model, case, self.results[model][case], self.seconds.get(model, 1))
                )
                self.sequence.append(record.model)
                scheduler.observe(record)
            most -= len(items)
        self.pick = scheduler.race.pick()
        self.certified = bool(self.pick) and not scheduler.race.uncovered(self.pick)
        return self
