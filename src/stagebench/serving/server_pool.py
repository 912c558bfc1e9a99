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
from stagebench.serving.compatibility import unanswered
from stagebench.serving.gpu_queue import GpuQueue, Turn
from stagebench.serving.host import Host, host_of
from stagebench.serving.outage import Outages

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
    puts_off: bool = False
    """A request that meets an outage fails, and its item comes back later. Otherwise the request itself waits."""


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
        self._serving = {
            name: manifest.team_serving if plan.team else manifest.serving for name, manifest in plan.manifests.items()
        }
        self._outages = {name: Outages(name, matrix.models[name].outage_limit, say) for name in {*plan.items.values()}}
        self._running: set[str] = set()
        self._finished: set[str] = set()
        self._abandoned: set[str] = set()
        self._in_flight: Counter[str] = Counter()
        self._holders: dict[str, set[str]] = defaultdict(set)
        self._load_locks: dict[str, threading.RLock] = defaultdict(threading.RLock)
        self._open: set[str] = set()
        self._was_open: set[str] = set()
        self._doubtful: set[str] = set()
        """Open, but its server has failed since. One of ours may hang, and another may come back changed."""
        self._faults: dict[str, Unmeasured] = {}
        self._cards: dict[str, FileLock] = {}
        self._closed, self._open_ended = False, plan.open_ended
        for item in () if plan.open_ended else plan.items:
            self.expect(item)

    def expect(self, item: str) -> None:
        """The item comes after all that were expected before it. One that has finished may come again."""
        with self._changed:
            self._open_ended |= item in self._finished
            self._finished.discard(item)
            self._abandoned.discard(item)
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

    def recheck(self) -> None:
        """Makes again the checks that got no reply at an earlier start, though no trial may need the model."""
        for name in self._outages:
            if (serving := self._serving[name]) and unanswered(serving.compatibility):
                with suppress(Unmeasured):
                    self._ensure_open(name)

    def is_paused(self, name: str) -> bool:
        return self._outages[name].paused

    def should_repeat(self, item: str) -> bool:
        return self._outages[self._plan.items[item]].should_repeat(item)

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
        if turn and turn.done and not self._open_ended and (lock := self._load_lock(name)).acquire(blocking=False):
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
            while True:
                try:
                    return self._try(item, name, request)
                except Unmeasured:
                    if self._plan.puts_off or not self.should_repeat(item):
                        raise
                while self.is_paused(name) and not self._closed:
                    time.sleep(0.1)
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
            self._shut(name)  # without the load lock, which a check may hold for as long as its reply takes

    def _try(self, item: str, name: str, request: Request) -> Reply:
        outages, host = self._outages[name], self._hosts[self._rig(name)]
        after_a_pause = outages.admit(item)
        try:
            self._ensure_open(name)
            reply = host.ask(name, request)
        except Unmeasured as fault:
            if self._may_pass(name, fault) and not self._closed:
                if not fault.server_answers:
                    self._doubtful.add(name)
                serving = self._serving[name]
                checked = bool(serving and serving.compatibility)
                outages.failed(item, fault, reached=checked or bool(serving and serving.reached), checked=checked)
            raise
        else:
            with suppress(Unmeasured):  # its host is lost, and the reply is not
                if words := outages.replied():
                    host.note(name, words)
                if (kept := self._serving[name]) and host.serving(name).notes != kept.notes and not self._closed:
                    self._keep(name, "")  # now, since a kill would lose it
            return reply
        finally:
            if after_a_pause:
                outages.tried()

    def _may_pass(self, name: str, fault: Unmeasured) -> bool:
        """A model that has loaded once can load again, as after a reset of its card."""
        reloading = fault.cause in (Cause.LOAD, Cause.CARD_BUSY) and name in self._was_open
        return (fault.cause.may_pass or reloading) and self._matrix.models[name].outage_limit > 0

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
            if name in self._doubtful and self._requests_to(name) <= 1:
                self._unload(name)
            if self._closed:
                raise Unmeasured(Cause.INTERRUPTED, "the run was stopped")
            if name in self._open:
                return
            self._doubtful.discard(name)
            if self._matrix.models[name].local:
                for other in [other for other in list(self._open) if self._rig(other) == self._rig(name)]:
                    self._unload(other)
                self._claim_card(name)
                self._say(f"Loading {name}")
            host, plan = self._hosts[self._rig(name)], self._plan
            self._open.add(name)
            try:
                host.open(name, self._serving[name], plan.longest_prompt, plan.team, self._outages[name].patient)
            except Exception as error:  # whatever it was, no item may go on to a model that was never checked
                if not self._may_pass(name, fault := _as_fault(error)):
                    self._faults[name] = fault
                self._unload(name)
                raise fault from None
            if not self._closed:
                self._was_open.add(name)
                self._announce(name, self._keep(name, ""))

    def _requests_to(self, name: str) -> int:
        with self._changed:
            return sum(self._in_flight[item] for item in self._holders[name])

    def _claim_card(self, name: str) -> None:
        """Another run on this machine may be using the same GPU."""
        if (key := card_of(self._matrix, name, self._plan.manifests[name])) is None:
            return
        self._cards[name] = card = FileLock(cache_dir("locks") / f"{key}.lock", thread_local=False)
        try:
            card.acquire(timeout=0)
        except Timeout:
            self._say(f"Waiting for another run to finish with the GPU of {name}")
            while not (card.is_locked or self._closed):
                with suppress(Timeout):
                    card.acquire(timeout=0.5)
        if self._closed:
            self._cards.pop(name).release()
            raise Unmeasured(Cause.INTERRUPTED, "the run was stopped")

    def _unload(self, name: str) -> None:
        with self._load_lock(name):
            self._shut(name)

    def _shut(self, name: str) -> None:
        with self._changed:
            if name not in self._open:
                return
            self._open.remove(name)
        with suppress(Unmeasured, KeyError):  # its host is lost, or it never came as far as a server
            self._keep(name, self._hosts[self._rig(name)].close(name))
        if card := self._cards.pop(name, None):
            card.release()

    def _keep(self, name: str, log: str) -> Serving:
        serving, earlier = self._hosts[self._rig(name)].serving(name), self._serving[name]
        # A failed opening must not wipe out what the run's earlier replies were made with.
        if serving.compatibility or not (earlier and earlier.compatibility):
            self._serving[name] = serving
        else:
            self._serving[name] = earlier.model_copy(update={"notes": serving.notes})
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
