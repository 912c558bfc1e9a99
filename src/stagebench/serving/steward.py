"""The one owner of a run's servers. Every request passes through it, from whichever xdist worker."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from filelock import FileLock, Timeout

from stagebench.configuration.cache import cache_dir
from stagebench.configuration.matrix import CPU, Matrix
from stagebench.errors import Refusal, Unmeasured
from stagebench.records.base import digest
from stagebench.records.reply import Reply, Request
from stagebench.records.sheet import ModelSheet, Serving
from stagebench.serving.site import Site, site_of
from stagebench.serving.turns import Turns

_PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Orders:
    """What a run wants from its steward."""

    items: Mapping[str, str]
    """The model of each pytest item, in order."""
    sheets: Mapping[str, ModelSheet]
    longest_prompt: int
    team: bool = False
    parallel: bool = False


def card_of(matrix: Matrix, name: str, sheet: ModelSheet) -> str | None:
    """A key for the GPU that a model runs on. None if it runs on none of ours."""
    rig, device = matrix.rig_of(name), sheet.identity.get("device", CPU)
    visible = {variable: value for variable, value in rig.env.items() if variable.endswith("_VISIBLE_DEVICES")}
    return None if device == CPU else digest(rig.host, device, visible)


def _as_fault(error: Exception) -> Unmeasured:
    if isinstance(error, Unmeasured):
        return error
    if isinstance(error, Refusal | OSError):
        return Unmeasured("load", str(error))
    return Unmeasured.internal(error)


class Steward:
    def __init__(
        self,
        matrix: Matrix,
        sites: Mapping[str, Site],
        orders: Orders,
        record: Callable[[str, Serving, str], None],
        say: Callable[[str], None],
    ) -> None:
        """`record` is given a model's name, how it was served, and its server's log."""
        self._matrix, self._sites, self._orders, self._record, self._say = matrix, sites, orders, record, say
        self._changed = threading.Condition()
        self._turns = {
            rig: Turns(
                (name for name in orders.items.values() if matrix.models[name].local and self._rig(name) == rig),
                _PATIENCE_SECONDS if orders.parallel else 0,
            )
            for rig in sites
        }
        self._serving = {
            name: sheet.team_serving if orders.team else sheet.serving for name, sheet in orders.sheets.items()
        }
        self._running: set[str] = set()
        self._finished: set[str] = set()
        self._abandoned: set[str] = set()
        self._in_flight: Counter[str] = Counter()
        self._holders: dict[str, set[str]] = defaultdict(set)
        self._doors: dict[str, threading.RLock] = defaultdict(threading.RLock)
        self._open: set[str] = set()
        self._faults: dict[str, Unmeasured] = {}
        self._cards: dict[str, FileLock] = {}
        self._closed = False

    def warm_up(self) -> None:
        """Loads each rig's first model in the background, while the workers start and check their references."""
        for turns in self._turns.values():
            if turns.first:
                threading.Thread(target=self._open_early, args=[turns.first, turns], daemon=True).start()

    def _open_early(self, name: str, turns: Turns) -> None:
        with self._door(name), suppress(Unmeasured):  # a fault is kept, for the items to report
            with self._changed:
                if self._closed or turns.current or turns.done_with(name):
                    return
                turns.current = name
            self._ensure_open(name)

    def started(self, item: str) -> None:
        with self._changed:
            if item in self._finished:
                return
            if item not in self._running and (turns := self._turns_of(self._orders.items[item])):
                if not self._running:
                    turns.restart_clock()
                turns.started(self._orders.items[item])
            self._running.add(item)

    def finished(self, item: str) -> None:
        name = self._orders.items[item]
        with self._changed:
            if item in self._finished:
                return
            if self._in_flight[item]:  # its worker is lost, but its reply is still being made, and holds the slot
                self._abandoned.add(item)
                return
            self.started(item)
            self._running.discard(item)
            self._finished.add(item)
            if turns := self._turns_of(name):
                turns.finished(name)
            self.release(item)
        # Whoever holds the door is opening the next model, and shuts this one first.
        if turns and turns.done_with(name) and (door := self._door(name)).acquire(blocking=False):
            try:
                self._shut(name)
            finally:
                door.release()

    def ask(self, item: str, request: Request) -> Reply:
        """The item keeps its place on the server until it is released, so that a conversation keeps its cache."""
        name = self._orders.items[item]
        with self._changed:
            self._take_place(item, name)
            self._in_flight[item] += 1
        try:
            self._ensure_open(name)
            return self._sites[self._rig(name)].ask(name, request)
        finally:
            with self._changed:
                self._in_flight[item] -= 1
                abandoned = item in self._abandoned
            if abandoned:
                self.finished(item)

    def release(self, item: str) -> None:
        with self._changed:
            self._holders[self._orders.items[item]].discard(item)
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for name in list(self._open):
            with suppress(Unmeasured):  # its host is lost
                self._sites[self._rig(name)].close(name)  # first, since that ends a check that holds the door
            self._shut(name)

    def _rig(self, name: str) -> str:
        return site_of(self._matrix, name)

    def _turns_of(self, name: str) -> Turns | None:
        return self._turns[self._rig(name)] if self._matrix.models[name].local else None

    def _take_place(self, item: str, name: str) -> None:
        turns, holders = self._turns_of(name), self._holders[name]
        with self._changed:
            self.started(item)
            while item not in holders:
                if self._closed or item not in self._running:
                    raise Unmeasured("interrupted", "the run was stopped")
                if name in self._faults:
                    raise self._faults[name]
                if len(holders) < self._matrix.models[name].concurrency and (turns is None or turns.may_ask(name)):
                    holders.add(item)
                    if turns:
                        turns.current = name
                else:
                    self._changed.wait(0.5)

    def _door(self, name: str) -> threading.RLock:
        """Held while a model is opened or shut. The models of one rig share one."""
        with self._changed:
            return self._doors[f"rig {self._rig(name)}" if self._matrix.models[name].local else name]

    def _ensure_open(self, name: str) -> None:
        with self._door(name):
            if name in self._faults:
                raise self._faults[name]
            if name in self._open:
                return
            if self._matrix.models[name].local:
                for other in [other for other in list(self._open) if self._rig(other) == self._rig(name)]:
                    self._shut(other)
                self._claim_card(name)
                self._say(f"Loading {name}")
            site = self._sites[self._rig(name)]
            self._open.add(name)
            try:
                site.open(name, self._serving[name], self._orders.longest_prompt, self._orders.team)
            except Exception as error:  # whatever it was, no item may go on to a model that was never checked
                self._faults[name] = _as_fault(error)
                self._shut(name)
                raise self._faults[name] from None
            self._announce(name, self._keep(name, ""))

    def _claim_card(self, name: str) -> None:
        """Another run on this machine may be using the same GPU."""
        if (key := card_of(self._matrix, name, self._orders.sheets[name])) is None:
            return
        self._cards[name] = card = FileLock(cache_dir("locks") / f"{key}.lock", thread_local=False)
        try:
            card.acquire(timeout=0)
        except Timeout:
            self._say(f"Waiting for another run to finish with the GPU of {name}")
            card.acquire()

    def _shut(self, name: str) -> None:
        with self._door(name):
            if name in self._open:
                self._open.discard(name)
                with suppress(Unmeasured, KeyError):  # its host is lost, or it never came as far as a server
                    self._keep(name, self._sites[self._rig(name)].close(name))
                if name in self._cards:
                    self._cards.pop(name).release()

    def _keep(self, name: str, log: str) -> Serving:
        serving, earlier = self._sites[self._rig(name)].serving(name), self._serving[name]
        # A failed opening must not wipe out what the run's earlier replies were made with.
        if serving.compatibility or not (earlier and earlier.compatibility):
            self._serving[name] = serving
        self._record(name, self._serving[name] or serving, log)
        return serving

    def _announce(self, name: str, serving: Serving) -> None:
        model = self._matrix.models[name]
        wanted = model.team.context if self._orders.team else model.context
        if self._orders.team and serving.slots:
            self._say(f"{name} has {serving.slots} slot(s) for its team, each with a context of {serving.context}")
        if wanted and serving.context and serving.context < wanted:
            self._say(f"{name} has a context of {serving.context}, not the {wanted} that its entry asks for")
        for check in serving.compatibility.checks if serving.compatibility else []:
            if not check.passed:
                scope = " in cases with tools" if check.name == "tools" else ""
                self._say(f"{name} is provisional{scope}: {check.detail}")
