"""One model while it is in use: its server, what was read back from it, and the watch on its memory."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any

from stagebench.causes import Cause
from stagebench.configuration.families import Family
from stagebench.configuration.matrix import CPU, Model, Rig
from stagebench.errors import Unmeasured
from stagebench.records.base import digest
from stagebench.records.manifest import Draft, Serving
from stagebench.records.reply import Memory, Reply, Request
from stagebench.serving.client import Client
from stagebench.serving.compatibility import check_compatibility
from stagebench.serving.discovery import HOW_TO_RAISE_CONTEXT, LLAMA_CPP, VLLM, Discovery, ServedModel
from stagebench.serving.endpoint import Endpoint, HttpClientError
from stagebench.serving.launch import Launch
from stagebench.serving.llama_process import LlamaProcess, start_server
from stagebench.serving.memory import choose_sampler, higher
from stagebench.serving.server_log import Loading, leaves_avx2_unused, read_loading

_MOST_FATAL = 4
_DIED = "llama-server ended in the middle of its work"
_PROBE, _PROBE_TOKENS = "Count from 1 to 100, in words.", 64


class ModelServer:
    def __init__(
        self, model: Model, rig: Rig, launch: Launch | None, say: Callable[[str], None] = lambda note: None
    ) -> None:
        self._model, self._rig, self._launch, self._say = model, rig, launch, say
        self._lock, self._confirming = threading.RLock(), threading.Lock()
        self._server: LlamaProcess | None = None
        self._loading: Loading | None = None
        self._endpoint: Endpoint | None = None
        self._fault: Unmeasured | None = None
        self._closing = threading.Event()
        self._fatal: set[str] = set()
        self._fatal_in_a_row = 0
        self._client = Client(model, launch.weights.name if launch else str(model.model), self._connect)
        self.serving = Serving(date=date.today().isoformat())
        self.log = ""

    def open(self, earlier: Serving | None, longest_prompt: int, *, patient: bool = False) -> None:
        """`earlier` is from the run that is being resumed: its compatibility check stands."""
        if earlier:
            facts = ("load_seconds", "memory", "date", "notes", "reached")
            self._record(**{fact: getattr(earlier, fact) for fact in facts})
        known = earlier.compatibility if earlier else None
        with self._diagnosing():
            self._connect()
            self._read_back(earlier)
            if earlier:
                self._refuse_changes_since(earlier)
            self._client.compatibility = check_compatibility(self._client, longest_prompt, known, patient=patient)
        self._record(compatibility=self._client.compatibility)
        if known is None:
            self._judge_spill()

    def ask(self, request: Request) -> Reply:
        try:
            with self._diagnosing():
                reply = self._client.ask(request)
        except Unmeasured as fault:
            if fault.cause == Cause.QUOTA:
                self._fault = fault
            if fault.cause == Cause.CONNECTION and self._launch:
                self._count_fatal(request)
            raise
        self._fatal_in_a_row = 0
        self._judge_spill()
        return reply.model_copy(update={"usage": reply.usage.model_copy(update={"memory": self.serving.memory})})

    def close(self) -> None:
        self._closing.set()  # which ends a load, and so frees the lock
        with self._lock:
            self._fault = self._fault or Unmeasured(Cause.INTERRUPTED, "the run was stopped")
            self._disconnect()

    @contextmanager
    def _diagnosing(self) -> Iterator[None]:
        try:
            yield
        except Unmeasured as fault:
            if fault.cause.may_pass and self._model.outage_limit:
                fault.server_answers = self._client.is_answering()
                if fault.server_answers or fault.cause != Cause.CONNECTION:
                    self._record(reached=True)
            raise

    def _count_fatal(self, request: Request) -> None:
        """One prompt that ends the server every time must not cost the model its other trials."""
        self._fatal_in_a_row += (key := digest(request.messages, request.seed)) not in self._fatal
        self._fatal.add(key)
        if self._fatal_in_a_row >= _MOST_FATAL:
            words = f"llama-server ended in the middle of {_MOST_FATAL} different requests in a row"
            self._fault = self._fault or Unmeasured(Cause.SERVER_DIED, words)

    def _disconnect(self) -> None:
        if self._server:
            self._record_peak()
            self.log += self._server.stop()
        if self._endpoint:
            self._endpoint.close()
        self._server = self._endpoint = None

    def _record(self, **facts: Any) -> None:
        self.serving = self.serving.model_copy(update=facts)

    def note(self, note: str) -> None:
        if note not in self.serving.notes:
            self._record(notes=[*self.serving.notes, note])
            self._say(note)

    def _connect(self) -> Endpoint:
        with self._lock:
            if self._fault:
                raise self._fault
            if self._server and not self._server.alive:
                self._disconnect()
                time_number = 1 + sum(note.startswith(_DIED) for note in self.serving.notes)
                self.note(f"{_DIED} (time {time_number}), and is restarted")
            if self._endpoint is None:
                try:
                    self._endpoint = Endpoint(
                        self._start(self._launch) if self._launch else str(self._model.base_url), self._model
                    )
                except Unmeasured as fault:
                    self._fault = fault
                    raise
            return self._endpoint

    def _start(self, launch: Launch) -> str:
        gpu = launch.gpu
        if gpu is None and launch.device != CPU:
            found = ", ".join(map(str, launch.llama.devices)) or "no GPU"
            raise Unmeasured(Cause.LOAD, f'there is no device "{launch.device}"; llama-server lists {found}')
        if gpu and (free := launch.llama.wait_for_memory(gpu, launch.needed_mib)) is not None:
            raise Unmeasured(
                Cause.CARD_BUSY, f"{gpu.id} has {free} MiB free, and had {gpu.free_mib} when the run began"
            )
        arguments, started = launch.arguments(self._model, self._rig), time.monotonic()
        sampler = choose_sampler(gpu.id, gpu.name) if gpu else None
        self._server = start_server(launch.llama, arguments, sampler, self._model.load_seconds, self._closing)
        self._loading = loading = read_loading(self._server.log())
        draft = loading.draft
        self._record(
            device=str(gpu) if gpu else "CPU",
            arguments=[launch.weights.name if word == str(launch.weights) else word for word in arguments],
            environment=launch.llama.recorded_environment,
            load_seconds=[*self.serving.load_seconds, round(time.monotonic() - started, 2)],
            offloaded_layers=loading.offloaded_layers if gpu else 0,
            total_layers=loading.total_layers,
            buffers_mib=loading.buffers_mib,
            cpu_moe=launch.cpu_moe if self._model.cpu_moe is not None else None,
            draft=draft and Draft(**{fact: getattr(draft, fact) for fact in Draft.model_fields}),
        )
        if loading.config_files:
            raise Unmeasured(
                Cause.INHERITED_SETTINGS, f"llama-server applied {loading.config_files[0]}; move that file away"
            )
        if gpu and (loading.total_layers is None or loading.offloaded_layers != loading.total_layers):
            counts = f"{loading.offloaded_layers} of {loading.total_layers}" if loading.total_layers else "none of its"
            raise Unmeasured(Cause.OFFLOAD, f"{counts} layers are on {gpu.id}")
        if stray := launch.stray_weights_mib(loading):
            self.note(f"{stray:.0f} MiB more of its weights are off {launch.device} than its entry accounts for")
        if (not gpu or launch.cpu_moe) and leaves_avx2_unused(self._server.log(), Path("/proc/cpuinfo").read_text()):
            self.note(
                "this llama-server was built without AVX2, so weights in system memory run several times too slowly. "
                "For fair times, put a build made for this processor on PATH"
            )
        self._check_cap()
        return self._server.url

    def _discover(self, earlier: Serving | None) -> ServedModel:
        """A server whose own paths fail is taken for one of no known kind only if it answers a greeting meanwhile."""
        client = self._client
        for _ in range(2):
            discovery = Discovery(self._connect, client.name, lambda action: client.retrying(action, []))
            served = discovery.run(ours=self._launch is not None)
            self._record(reached=True)
            if served.server or not (fault := discovery.passed_over):
                break
            if (earlier and earlier.server) or not client.is_answering():
                raise fault
        return served

    def _read_back(self, earlier: Serving | None) -> None:
        client, model = self._client, self._model
        client.served = served = self._discover(earlier)
        if served.context:
            client.context = served.context if self._launch else min(served.context, model.context or served.context)
        self._record(
            server=served.server,
            server_build=served.build,
            served_weights=served.weights,
            template=served.template_digest,
            slots=served.slots,
            prompt_cache=model.choose.reuse_prefix if client.llama_cpp else None,
            context=client.context,
        )
        if ignored := served.ignored(key for level in model.ladder for key in model.request_fields(level)):
            self.note(f"{served.server} ignores {', '.join(ignored)} in a request, and uses its own settings")
        advice = HOW_TO_RAISE_CONTEXT.get(served.server or "")
        if advice and served.context and served.context < (model.context or 2 * Family.budget):
            self.note(f"{served.server} gives it a context of only {served.context} tokens. {advice}")
        if 0 < (served.share_on_gpu or 0) < 1:
            self.note(f"{served.server} has only {served.share_on_gpu:.0%} of it on the GPU")

    def _refuse_changes_since(self, earlier: Serving) -> None:
        # A context that was never read from the server is no fact about it, and one that it advised to raise may grow.
        read = earlier.server or self.serving.server in (LLAMA_CPP, VLLM, None)
        raised = earlier.server in HOW_TO_RAISE_CONTEXT and (self.serving.context or 0) > (earlier.context or 0)
        facts = ["server_build", "served_weights", "template"]
        for fact in [*facts, "context"] if read and not raised and not self._launch else facts:
            before, now = getattr(earlier, fact), getattr(self.serving, fact)
            if before and now and before != now:
                change = f"its {fact.replace('_', ' ')} was {before} when this run began, and is {now}"
                raise Unmeasured(Cause.SERVER_CHANGED, f"{change}; use a new run folder")

    def _record_peak(self) -> None:
        if self._server and self._server.watch:
            self._record(memory=higher(self.serving.memory, self._server.watch.peak()))

    def _check_cap(self) -> None:
        with self._lock:
            if self._launch and self._loading and self._server:
                self._record_peak()
                peak = self._server.watch.peak() if self._server.watch else None
                self._fault = self._fault or self._launch.over_cap(peak, self._loading, self._rig)
            if self._fault and (self._launch or self._fault.cause != Cause.QUOTA):  # this reply was paid for
                raise self._fault

    def _sample(self) -> tuple[Memory | None, float]:
        """With the spill that it shows."""
        with self._lock:
            if not (self._launch and self._loading and self._server and self._server.watch):
                return None, 0
            sample = self._server.watch.sample()
            return sample, self._launch.spilled_mib(sample, self._loading, self._rig)

    def _judge_spill(self) -> None:
        """Only as a reply ends. A card with no display suspends when idle, and then all its memory looks spilled."""
        sample, spill = self._sample()
        self._check_cap()
        if spill:
            with self._confirming:
                sample, spill = self._confirm_spill()
        with self._lock:
            self._record(memory=higher(self.serving.memory, sample))
            if spill:
                words = f"{spill:.0f} MiB of it spilled from the GPU into system memory, and did after a fresh load too"
                self._fault = self._fault or Unmeasured(Cause.SPILLED, words)
                raise self._fault

    def _confirm_spill(self) -> tuple[Memory | None, float]:
        sample, spill = self._probe()
        if not spill:
            self.note("it seemed to spill from the GPU, and did not at a second look; a reply may have been slowed")
            return sample, 0
        with self._lock:
            self._disconnect()
        sample, spill = self._probe()
        if not spill:
            self.note("it spilled from the GPU, and a fresh load cured that; a reply may have been slowed")
        return sample, spill

    def _probe(self) -> tuple[Memory | None, float]:
        messages = [{"role": "user", "content": _PROBE}]
        with suppress(HttpClientError):
            self._client.send(Request(messages=messages, level=self._model.ladder[0], seed=0, budget=_PROBE_TOKENS))
        return self._sample()
