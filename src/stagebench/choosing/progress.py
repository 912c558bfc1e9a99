"""What the terminal shows of a race: the estimate before it, and the standings while it runs."""

import math
import time
from collections.abc import Callable

import numpy

from stagebench.choosing.scheduler import BATCH, RaceScheduler
from stagebench.counts import counted
from stagebench.records.result import Record
from stagebench.reporting.answer import seconds_for, units_still_needed
from stagebench.reporting.race import Race, reaches
from stagebench.reporting.terminal import one_line
from stagebench.reporting.words import Words

# Until a trial has been timed: some 1,200 tokens at 40 a second.
_GUESSED_SECONDS = 30
# What each of several close models takes at a margin of 10 points, on published results (docs/choosing.md).
_CLOSE_UNITS = 150
_QUIET_SECONDS = 30
_MOST_FAULTS_SHOWN = 3
_words = Words()


def estimate(race: Race) -> list[str]:
    units, models = len(race.plan.order), len(race.models)
    close = math.ceil(_CLOSE_UNITS * (10 / race.plan.margin) ** 2)
    groups = f" in {counted(units, 'group')}" if units < len(race.cases) else ""
    lines = [f"Racing {', '.join(race.models)} on up to {_words.count(len(race.cases), 'case')}{groups}"]
    each = seconds_for(race, dict.fromkeys(race.models, 1))
    basis = "the speeds so far" if each else f"a guess of {_GUESSED_SECONDS} s a case"
    each = each or _GUESSED_SECONDS * models * len(race.cases) / units
    clear, tight, most = (_words.duration(each * min(count, units)) for count in (2 * BATCH, close, units))
    lines.append(f"By {basis}: about {clear} if one model is far ahead, {tight} if they are close, and {most} at most")
    if models > 1 and units < close:
        hopeless = not reaches(numpy.ones(units), race.margin, race.bar)
        effect = "no pick can be certified" if hopeless else "only a clear leader can be certified"
        lines.append(
            f"The suite is small, so {effect}. Close models take about {close} independent cases, and it has {units}. "
            "For more: stagebench generate REPO --into SUITE"
        )
    return lines


class LiveStandings:
    """A line whenever the leader or the contenders change, and otherwise twice a minute."""

    def __init__(self, scheduler: RaceScheduler, deadline: float, say: Callable[[str], None]) -> None:
        self._scheduler, self._deadline, self._say = scheduler, deadline, say
        self._started = self._shown_at = time.monotonic()
        self._shown: object = None
        self._trials = self._faults = 0
        self._generated = 0.0

    def __call__(self, record: Record) -> None:
        scheduler = self._scheduler
        with scheduler.lock:
            self._trials += record.judged
            self._generated += record.seconds or 0
            if record.verdict == "unmeasured" and not record.skipped:
                self._faults += 1
                if self._faults <= _MOST_FAULTS_SHOWN or record.model in scheduler.absent:
                    self._say(f"{one_line(record)}: {(record.last.detail or '').partition(chr(10))[0]:.200}")
            state = scheduler.race.ranking, scheduler.contenders
            due = time.monotonic() - self._shown_at > (_QUIET_SECONDS if state == self._shown else 2)
            if due and scheduler.race.ranking:
                self._shown, self._shown_at = state, time.monotonic()
                self._say(self._line())

    def _line(self) -> str:
        race, contenders = self._scheduler.race, self._scheduler.contenders
        leader, *rivals = race.ranking
        own = race.figures(leader, race.shared(leader))
        parts = [f"{leader} leads, at {_words.percent(own.rate)} of {own.cases}"]
        for rival in rivals:
            gap = race.differences(rival, leader)
            parts.append(
                f"{rival} {100 * gap.mean() if gap.size else 0:+.0f}{'' if rival in contenders else ' (paused)'}"
            )
        left = self._seconds_left(leader)
        ending = f"; about {_words.duration(left)} left" if left is not None and contenders else ""
        return f"[{_words.duration(time.monotonic() - self._started)}] {' | '.join(parts)}{ending}"

    def _seconds_left(self, leader: str) -> float | None:
        race, contenders = self._scheduler.race, self._scheduler.contenders
        needed = units_still_needed(race, leader) or dict.fromkeys(contenders, len(race.plan.order))
        units = {name: min(needed.get(name, BATCH), len(race.plan.order) - race.reached(name)) for name in contenders}
        generating = seconds_for(race, {name: count for name, count in units.items() if name in race.ranking})
        if generating is None or not self._generated:
            return None
        now = time.monotonic()
        untimed = sum(count for name, count in units.items() if name not in race.ranking)
        generating += untimed * self._generated / self._trials
        return max(min(generating * (now - self._started) / self._generated, self._deadline - now), 0)
