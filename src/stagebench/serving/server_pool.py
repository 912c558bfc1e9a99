"""The one owner of a run's servers. Every request passes through it, from whichever xdist worker."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from filelock import FileLock, Timeout

from stagebench.causes import Cause
from stagebench.configuration.cache import cache_dir
from stagebench.configuration.matrix import Matrix
from stagebench.counts import counted
from stagebench.errors import Unmeasured, UserError
from stagebench.records.base import digest
from stagebench.records.manifest import ModelManifest, Serving
from stagebench.records.reply import Reply, Request
from stagebench.serving.gpu_queue import GpuQueue, Turn
from stagebench.serving.host import Host, host_of

_PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class ServingPlan:
    """Which models a run needs, and in what order."""

    items: Mapping[str, str]
    """The model of each pytest item, in order."""
    manifests: Mapping[str, ModelManifest]
    longest_prompt: int
    team: bool = False
    parallel: bool = False
    open_ended: bool = False
    """Then the order is not known yet, and each item is announced with ServerPool.expect."""


def card_of(matrix: Matrix, name: str, manifest: ModelManifest) -> str | None:
    """A key for the GPU that a model runs on. None if it runs on none of ours."""
    rig, identity = matrix.rig_of(name), manifest.identity
    visible = {variable: value for variable, value in rig.env.items() if variable.endswith("_VISIBLE_DEVICES")}
    return digest(rig.host, identity.device, visible) if identity.on_gpu else None


def _as_fault(error: Exception) -> Unmeasured:
    if isinstance(error, Unmeasured):
        return error
    if isinstance(error, UserError | OSError):
        return Unmeasured(Cause.LOAD, str(error))
    return Unmeasured.internal(error)


class ServerPool:
    def __init__(
        self,
        matrix: Matrix,
        hosts: Mapping[str, Host],
        plan: ServingPlan,
        record: Callable[[str, Serving, str], None],
        say: Callable[[str], None],
    ) -> None:
        """`record` is given a model's name, how it was served, and its server's log."""
        self._matrix, self._hosts, self._plan, self._record, self._say = matrix, hosts, plan, record, say
        self._changed = threading.Condition()
        self._queues = {rig: GpuQueue(_PATIENCE_SECONDS if plan.parallel else 0) for rig in hosts}
        self._turns: dict[str, Turn] = {}
        for item in () if plan.open_ended else plan.items:
            self.expect(item)
        self._serving = {
            name: manifest.team_serving if plan.team else manifest.serving for name, manifest in plan.manifests.items()
        }
        self._running: set[str] = set()
        self._finished: set[str] = set()
        self._abandoned: set[str] = set()
        self._in_flight: Counter[str] = Counter()
        self._holders: dict[str, set[str]] = defaultdict(set)
        self._load_locks: dict[str, threading.RLock] = defaultdict(threading.RLock)
        self._open: set[str] = set()
        self._faults: dict[str, Unmeasured] = {}
        self._cards: dict[str, FileLock] = {}
        self._closed = False

    def expect(self, item: str) -> None:
        """The item comes after all that were expected before it."""
        with self._changed:
            if queue := self._queue_of(self._plan.items[item]):
                self._turns[item] = queue.add(self._plan.items[item])

    def warm_up(self) -> None:
        """Loads each rig's first model in the background, while the workers start and check their references."""
        for queue in self._queues.values():
            if queue.turns:
                threading.Thread(target=self._open_early, args=[queue.turns[0], queue], daemon=True).start()

    def _open_early(self, turn: Turn, queue: GpuQueue) -> None:
        with self._load_lock(turn.model), suppress(Unmeasured):  # a fault is kept, for the items to report
            with self._changed:
                if self._closed or queue.current or turn.done:
                    return
                queue.current = turn
            self._ensure_open(turn.model)

    def started(self, item: str) -> None:
        with self._changed:
            if item in self._finished:
                return
            if item not in self._running and (queue := self._queue_of(self._plan.items[item])):
                if not self._running:
                    queue.restart_clock()
                self._turns[item].running += 1
            self._running.add(item)

    def finished(self, item: str) -> None:
        name, turn = self._plan.items[item], self._turns.get(item)
        with self._changed:
            if item in self._finished:
                return
            if self._in_flight[item]:  # its worker is lost, but its reply is still being made, and holds the slot
                self._abandoned.add(item)
                return
            self.started(item)
            self._running.discard(item)
            self._finished.add(item)
            if turn:
                turn.running, turn.left, turn.last_seen = turn.running - 1, turn.left - 1, time.monotonic()
            self.release(item)
        # Whoever holds the lock is loading the next model, and unloads this one first.
        if turn and turn.done and not self._plan.open_ended and (lock := self._load_lock(name)).acquire(blocking=False):
            try:
                self._unload(name)
            finally:
                lock.release()

    def ask(self, item: str, request: Request) -> Reply:
        """The item keeps its place on the server until it is released, so that a conversation keeps its cache."""
        name = self._plan.items[item]
        with self._changed:
            self._take_place(item, name)
            self._in_flight[item] += 1
        try:
            self._ensure_open(name)
            return self._hosts[self._rig(name)].ask(name, request)
        finally:
            with self._changed:
                self._in_flight[item] -= 1
                abandoned = item in self._abandoned
            if abandoned:
                self.finished(item)

    def release(self, item: str) -> None:
        with self._changed:
            self._holders[self._plan.items[item]].discard(item)
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for name in list(self._open):
            with suppress(Unmeasured):  # its host is lost
                self._hosts[self._rig(name)].close(name)  # first, since that ends a check that holds the load lock
            self._unload(name)

    def _rig(self, name: str) -> str:
        return host_of(self._matrix, name)

    def _queue_of(self, name: str) -> GpuQueue | None:
        return self._queues[self._rig(name)] if self._matrix.models[name].local else None

    def _take_place(self, item: str, name: str) -> None:
        queue, holders = self._queue_of(name), self._holders[name]
        with self._changed:
            self.started(item)
            while item not in holders:
                if self._closed or item not in self._running:
                    raise Unmeasured(Cause.INTERRUPTED, "the run was stopped")
                if name in self._faults:
                    raise self._faults[name]
                has_room = len(holders) < self._matrix.models[name].requests_at_once
                if has_room and (queue is None or queue.may_ask(self._turns[item])):
                    holders.add(item)
                    if queue:
                        queue.current = self._turns[item]
                else:
                    self._changed.wait(0.5)

    def _load_lock(self, name: str) -> threading.RLock:
        """Held while a model is loaded or unloaded. The models of one rig share one."""
        with self._changed:
            return self._load_locks[f"rig {self._rig(name)}" if self._matrix.models[name].local else name]

    def _ensure_open(self, name: str) -> None:
        with self._load_lock(name):
            if name in self._faults:
                raise self._faults[name]
            if name in self._open:
                return
            if self._matrix.models[name].local:
                for other in [other for other in list(self._open) if self._rig(other) == self._rig(name)]:
                    self._unload(other)
                self._claim_card(name)
                self._say(f"Loading {name}")
            host = self._hosts[self._rig(name)]
            self._open.add(name)
            try:
                host.open(name, self._serving[name], self._plan.longest_prompt, self._plan.team)
            except Exception as error:  # whatever it was, no item may go on to a model that was never checked
                self._faults[name] = _as_fault(error)
                self._unload(name)
                raise self._faults[name] from None
            self._announce(name, self._keep(name, ""))

    def _claim_card(self, name: str) -> None:
        """Another run on this machine may be using the same GPU."""
        if (key := card_of(self._matrix, name, self._plan.manifests[name])) is None:
            return
        self._cards[name] = card = FileLock(cache_dir("locks") / f"{key}.lock", thread_local=False)
        try:
            card.acquire(timeout=0)
        except Timeout:
            self._say(f"Waiting for another run to finish with the GPU of {name}")
            card.acquire()

    def _unload(self, name: str) -> None:
        with self._load_lock(name):
            if name in self._open:
                self._open.discard(name)
                with suppress(Unmeasured, KeyError):  # its host is lost, or it never came as far as a server
                    self._keep(name, self._hosts[self._rig(name)].close(name))
                if name in self._cards:
                    self._cards.pop(name).release()

    def _keep(self, name: str, log: str) -> Serving:
        serving, earlier = self._hosts[self._rig(name)].serving(name), self._serving[name]
        # A failed opening must not wipe out what the run's earlier replies were made with.
        if serving.compatibility or not (earlier and earlier.compatibility):
            self._serving[name] = serving
        self._record(name, self._serving[name] or serving, log)
        return serving

    def _announce(self, name: str, serving: Serving) -> None:
        model = self._matrix.models[name]
        wanted = model.team.context if self._plan.team else model.context
        if self._plan.team and serving.slots:
            self._say(f"{name} has {serving.slots} slot(s) for its team, each with a context of {serving.context}")
        if wanted and serving.context and serving.context < wanted:
            self._say(f"{name} has a context of {serving.context}, not the {wanted} that its entry asks for")
        if serving.cpu_moe:
            self._say(f"{name} keeps the experts of {counted(serving.cpu_moe, 'layer')} in system memory")
        dropped = serving.compatibility and serving.compatibility.drops_tools
        for check in serving.compatibility.checks if serving.compatibility else []:
            if not check.passed:
                state = (
                    "provisional"
                    if check.name != "tools"
                    else f"{'unmeasured' if dropped else 'provisional'} in cases with tools"
                )
                self._say(f"{name} is {state}: {check.detail}")
