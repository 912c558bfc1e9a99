"""What the operators report on the day."""

from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta

from . import clock
from .errors import Refused
from .models import Call, Sailing

# An operator cancels a sailing that would be later than this.
MAX_DELAY = timedelta(hours=12)
SHORTEST_STAY = timedelta(minutes=10)
ON_TIME = timedelta(0)


class Disruptions:
    def __init__(self):
        self._delays: dict[tuple[str, date], dict[int, timedelta]] = defaultdict(dict)
        self._cancelled: set[tuple[str, date]] = set()

    def delay(self, sailing: Sailing, port: str, by: timedelta) -> None:
        if not ON_TIME <= by <= MAX_DELAY:
            raise ValueError(f"a delay is between nothing and {MAX_DELAY}")
        index = sailing.trip.index(port)
        if index == len(sailing.calls) - 1:
            raise Refused(f"trip {sailing.trip.id} ends at {port}")
        self._delays[sailing.key][index] = by

    def cancel(self, sailing: Sailing) -> None:
        self._cancelled.add(sailing.key)

    def reinstate(self, sailing: Sailing) -> None:
        self._cancelled.discard(sailing.key)

    def expected(self, sailing: Sailing) -> Sailing:
        """A scheduled sailing, as it is now thought to run."""
        reports = self._delays.get(sailing.key, {})
        calls = []
        late = ON_TIME
        for index, (stop, call) in enumerate(zip(sailing.trip.stops, sailing.calls)):
            arrive = clock.later(call.arrive, late)
            slack = max(stop.depart - stop.arrive - SHORTEST_STAY, ON_TIME)
            late = max(late - slack, reports.get(index, ON_TIME))
            calls.append(Call(call.port, arrive, clock.later(call.depart, late)))
        return replace(sailing, calls=tuple(calls), cancelled=sailing.key in self._cancelled)
