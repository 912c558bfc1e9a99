"""The held-out cases, which a few agents take side by side, a batch at a time, in one fixed order."""

from dataclasses import dataclass
from itertools import takewhile

from stagebench.records.agent import AgentConfig
from stagebench.reporting.tally import Tally
from stagebench.tuning.layout import HELD_OUT, ORIGINAL
from stagebench.tuning.measuring import Measurements
from stagebench.tuning.rule import BATCH, Outcomes, Ruling, Units, judge_finalist


@dataclass(frozen=True)
class Arm:
    agent: AgentConfig
    model: str | None = None
    """If it is not the one that is tuned."""


class HeldOut:
    def __init__(self, measurements: Measurements, units: Units) -> None:
        self._measurements, self.units = measurements, units
        self.arms: dict[str, Arm] = {}

    def cases(self, count: int) -> list[str]:
        return [case for unit in self.units[:count] for case in unit]

    def looks(self) -> list[int]:
        """After so many units. They are the same in every start, so resuming cannot change a decision."""
        return [*range(BATCH, len(self.units), BATCH), len(self.units)]

    def measure(self, count: int) -> None:
        for name, arm in self.arms.items() if count else ():
            self._measurements.measure(HELD_OUT + name, arm.agent, self.cases(count), arm.model)

    def reached(self, *names: str) -> int:
        """The units from the start of the order that all of these have finished."""
        finished = [self._measurements.finished(HELD_OUT + name, self.cases(len(self.units))) for name in names]
        return len(list(takewhile(lambda unit: all(done.issuperset(unit) for done in finished), self.units)))

    def tally(self, name: str, count: int) -> Tally:
        return self._measurements.tally(HELD_OUT + name, self.cases(count))

    def ruling(self, finalist: str, count: int) -> Ruling:
        new, old = (Outcomes.of(self.tally(name, count)) for name in (finalist, ORIGINAL))
        return judge_finalist(new, old, self.units[:count], len(self.units))
