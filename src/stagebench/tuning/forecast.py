"""What a tuning says before it spends anything: its split, the smallest gain that it could show, and its hours."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from stagebench.counts import counted
from stagebench.reporting.words import Words
from stagebench.tuning.evidence import FEWEST_UNITS, smallest_gain
from stagebench.tuning.harness import CHANGES
from stagebench.tuning.rule import FEWEST_UNITS_TO_SAVE, Units
from stagebench.tuning.session import Session
from stagebench.tuning.split import MOST_FOR_TUNING, Split, modules_of

# Until a trial has been timed: some 4,000 tokens at 40 a second, and the judging.
_GUESSED_SECONDS = 120
_CALLS_PER_TRIAL = 4
_GUIDANCE_CANDIDATES = 3
_MODULES_NAMED = 6


@dataclass(frozen=True)
class Forecast:
    session: Session
    sides: Split
    units: Units

    @property
    def candidates(self) -> int:
        choices = self.session.choices
        return _GUIDANCE_CANDIDATES if choices.kind == "guidance" else (CHANGES + 1) * choices.cycles

    @cached_property
    def gain(self) -> int | None:
        return smallest_gain([len(unit) * self.session.choices.repetitions for unit in self.units])

    @property
    def too_few(self) -> str | None:
        saving = self.session.choices.cut_cost and len(self.units) >= FEWEST_UNITS
        if len(self.units) >= (needed := FEWEST_UNITS_TO_SAVE if saving else FEWEST_UNITS):
            return None
        goal, noun = "show a saving" if saving else "show a gain", "groups" if self._grouped else "cases"
        return f"too few cases: it takes {needed} held-out {noun} to {goal}, and this tuning has {len(self.units)}"

    @property
    def _grouped(self) -> bool:
        return len(self.units) < len(self.sides.held_out)

    def opening(self) -> Iterator[str]:
        sides = self.sides
        groups = f", in {counted(len(self.units), 'group')}" if self._grouped else ""
        tuning, held_out = (counted(len(side), "case") for side in (sides.tuning, sides.held_out))
        yield f"For tuning: {tuning}. Held out: {held_out}{groups}"
        if any(case.generated for case in sides.held_out):
            ours, theirs = (
                {m for c in side if c.source for m in modules_of(c)} for side in (sides.tuning, sides.held_out)
            )
            paths = sorted(path for _, path in theirs)
            more = f" and {len(paths) - _MODULES_NAMED} more" if len(paths) > _MODULES_NAMED else ""
            by_group = "The cases cannot be split by module, so they are split by function"
            yield by_group if ours & theirs else f"Held-out code: {', '.join(paths[:_MODULES_NAMED])}{more}"
        if sides.set_aside:
            yield f"Set aside, for changing a module of each side: {counted(len(sides.set_aside), 'case')}"
        if self.gain is not None:
            least = math.ceil(100 * FEWEST_UNITS / len(self.units))
            yield (
                f"The smallest gain that it could show is about {counted(min(least, self.gain), 'point')}, if no case "
                f"gets worse. If results vary by chance, it takes about {counted(self.gain, 'point')}"
            )
        if self.too_few:
            yield f"There are {self.too_few}. It goes on, and marks its best candidate unproved if it must"
        yield self.hours(None)

    def hours(self, seconds_per_trial: float | None) -> str:
        session, choices, words = self.session, self.session.choices, Words()
        cases = len(session.search.cases or self.sides.tuning[:MOST_FOR_TUNING])
        calls = choices.rounds * (2 * choices.probes + 2) if choices.kind == "guidance" else choices.cycles
        searching = (self.candidates + 1) * cases * choices.repetitions + calls / _CALLS_PER_TRIAL
        deciding = (3 if session.setup.against else 2) * len(self.sides.held_out) * choices.repetitions
        each = seconds_per_trial or _GUESSED_SECONDS
        basis = (
            f"At the {words.duration(each)} a trial so far" if seconds_per_trial else f"At a guess of {each} s a trial"
        )
        first, second = (words.duration(trials * each) for trials in (searching, deciding))
        whole = (searching + deciding) * each
        line = f"{basis}, it takes at most {words.duration(whole)}: {first} to search, and {second} to decide"
        return line + (
            f". It has {words.duration(max(session.seconds_given, 0))}" if whole > session.seconds_given else ""
        )
