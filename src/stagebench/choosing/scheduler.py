"""Which trial of a race comes next."""

import math
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping

from stagebench.causes import OF_THE_CASE
from stagebench.records.manifest import RaceManifest
from stagebench.records.result import Record, Trial
from stagebench.reporting.race import Race
from stagebench.trials.scheduler import Scheduler, SchedulerView

BATCH = 20
# A model stays loaded until it has generated for this many times as long as it took to load.
_WORK_PER_LOAD = 9
# After so many unmeasured trials in a row, the race goes on without the model.
_MOST_FAULTS = 8


class RaceScheduler(Scheduler):
    """The race goes in rounds. In each, the contender that is furthest behind in each lane takes a batch.

    A round is chosen only when the last has ended, and is saved before it begins. So the trials of a race follow from
    its results, and never from the order in which they came, from an outage or from a restart.
    """

    def __init__(self, settings: RaceManifest, deadline: float = math.inf) -> None:
        self.settings, self._deadline = settings, deadline
        self.lock = threading.RLock()
        self._queues: dict[str, deque[str]] = defaultdict(deque)
        self._under_way: dict[str, set[object]] = defaultdict(set)
        self._faults: Counter[str] = Counter()
        self._contenders: list[str] | None = None
        self.absent: list[str] = []
        """It is not taken back within one start, since a trial that was passed over leaves a gap in the order."""

    def begin(self, run: SchedulerView, trials: Mapping[str, Trial], stored: Iterable[Record]) -> None:
        plan, models = run.manifest.race, run.manifest.models
        assert plan
        self._run, self._trials = run, trials
        self.race = Race(plan, {name: models[name].price for name in plan.models})
        # Models on one rig take turns. Each that is served elsewhere has a lane to itself.
        self._lanes = {name: f"rig {models[name].rig}" if models[name].local else name for name in plan.models}
        judged = {record.key: record for record in stored if record.judged}
        units = {case: number for number, unit in enumerate(plan.order) for case in unit}
        self._left: dict[str, dict[int, list[str]]] = {name: defaultdict(list) for name in plan.models}
        for item, trial in trials.items():
            if trial.key in judged:
                self.race.add(trial.model, judged[trial.key])
            elif trial.case in units:
                self.race.expect(trial)
                self._left[trial.model][units[trial.case]].append(item)
        self._turns = {name: turn for name, turn in plan.turns.items() if name in plan.models}
        for name, (_, end) in self._turns.items():
            self._queue(name, end)

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    @property
    def contenders(self) -> list[str]:
        if self._contenders is None:
            race, present = self.race, [name for name in self.race.models if name not in self.absent]
            # With no rival there is no race, and one batch says what the model can do.
            alone = len(present) == 1 and race.reached(present[0]) < min(BATCH, len(race.plan.order))
            self._contenders = present if alone else race.contenders(self.absent)
        return self._contenders

    @property
    def has_work(self) -> bool:
        return not self.out_of_time and (self._in_a_round or any(self._left[name] for name in self.contenders))

    def next_item(self) -> str | None:
        with self.lock:
            if self.out_of_time:
                return None
            if not self._in_a_round:
                self._begin_round()
            if not (lanes := [lane for lane, queue in self._queues.items() if queue]):
                return None
            lane = min(lanes, key=lambda lane: len(self._under_way[lane]))
            item = self._queues[lane].popleft()
            self._under_way[lane].add(self._trials[item].key)
            return item

    def needs(self, trial: Trial) -> bool:
        with self.lock:
            return not self.out_of_time and trial.model not in self.absent

    def observe(self, record: Record) -> None:
        with self.lock:
            name, lane = record.model, self._lanes[record.model]
            self._under_way[lane].discard(record.key)
            if record.judged:
                self._faults[name] = 0
            elif record.verdict == "unmeasured" and record.last.cause not in OF_THE_CASE:
                self._faults[name] += 1
            if self._faults[name] >= _MOST_FAULTS and name not in self.absent:
                self.absent.append(name)
                self._queues[lane] = deque(item for item in self._queues[lane] if self._trials[item].model != name)
            self.race.add(name, record)
            self._contenders = None

    @property
    def _in_a_round(self) -> bool:
        return any(self._queues.values()) or any(self._under_way.values())

    def _position(self, name: str) -> int:
        return min(self._left[name])

    def _begin_round(self) -> None:
        behind = sorted((name for name in self.contenders if self._left[name]), key=self._position)
        horizon = self._position(behind[0]) + BATCH if behind else 0
        for lane in dict.fromkeys(self._lanes[name] for name in behind if self._position(name) < horizon):
            own = [name for name in behind if self._lanes[name] == lane]
            loaded = next((name for name in reversed(self._turns) if self._lanes[name] == lane), None)
            name = loaded if loaded in own and self._is_owed_more(loaded) else own[0]
            start = self._turns[name][0] if name == loaded else self._position(name)
            end = sorted(self._left[name])[:BATCH][-1] + 1
            self._turns.pop(name, None)
            self._turns[name] = start, end
            self._queue(name, end)
        if behind:
            self._run.note_race(self.race.plan.model_copy(update={"turns": dict(self._turns)}))

    def _queue(self, name: str, end: int) -> None:
        for unit in sorted(unit for unit in self._left[name] if unit < end):
            self._queues[self._lanes[name]] += self._left[name].pop(unit)

    def _is_owed_more(self, name: str) -> bool:
        """Its turn has not yet made its loading worth while."""
        serving = self._run.manifest.models[name].serving
        load = min(serving.load_seconds, default=0) if serving else 0
        return 0 < self.race.seconds_on(name, *self._turns[name]) < _WORK_PER_LOAD * load
