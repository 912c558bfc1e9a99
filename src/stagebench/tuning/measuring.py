"""Measuring an agent on cases, by the one judging path. What was measured before is not measured again."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

from stagebench.causes import OF_THE_CASE, Cause
from stagebench.configuration.matrix import Matrix
from stagebench.counts import counted
from stagebench.errors import UserError
from stagebench.records.agent import AgentConfig
from stagebench.records.manifest import ModelIdentity
from stagebench.records.result import Record, Trial
from stagebench.reporting.results import StoredRun, load_run
from stagebench.reporting.tally import Tally
from stagebench.reporting.terminal import one_line
from stagebench.serving.provision import workers_wanted
from stagebench.store.layout import MANIFEST
from stagebench.trials.jobs import Material
from stagebench.trials.methods import AGENT
from stagebench.trials.pytest_run import PytestRequest, run_quietly
from stagebench.trials.scheduler import Scheduler
from stagebench.tuning.layout import MEASUREMENTS
from stagebench.tuning.session import OUT_OF_HOURS, Session, Stopped

_FEWEST_IN_A_HURRY = 8


def files_to_collect(cases: Collection[Material]) -> list[str]:
    """None, which stands for the whole suite, unless each case is known to have a file of its own."""
    return sorted({case.test_file for case in cases if case.test_file}) if all(c.test_file for c in cases) else []


class _InOrder(Scheduler):
    """Case by case, so that a run which is cut short leaves whole cases from the start of the order."""

    def __init__(self, cases: Sequence[str], deadline: float, enough: Callable[[], bool]) -> None:
        self._places, self._deadline, self._enough = {case: n for n, case in enumerate(cases)}, deadline, enough
        self._begun: set[str] = set()

    def order(self, trials: Sequence[Trial], matrix: Matrix) -> list[int]:
        return sorted(range(len(trials)), key=lambda number: self._places.get(trials[number].case, 0))

    def needs(self, trial: Trial) -> bool:
        if trial.case not in self._places or time.monotonic() > self._deadline:
            return False
        if self._places[trial.case] < _FEWEST_IN_A_HURRY or not self._enough():
            self._begun.add(trial.case)
        return trial.case in self._begun


class Measurements:
    def __init__(self, session: Session, cases: Mapping[str, Material]) -> None:
        self._session, self._cases = session, cases
        self._runs: dict[str, StoredRun] = {}
        self._identities: dict[str, ModelIdentity] = {}
        self._seconds, self._trials = 0.0, 0

    @property
    def seconds_per_trial(self) -> float | None:
        """On the wall clock, with the judging, in this start."""
        return self._seconds / self._trials if self._trials else None

    def _stored(self, label: str) -> StoredRun | None:
        path = self._session.folder.path / MEASUREMENTS / label
        if label not in self._runs and (path / MANIFEST).exists():
            self._runs[label] = load_run(path)
        return self._runs.get(label)

    def tally(self, label: str, cases: Collection[str]) -> Tally:
        run, wanted = self._stored(label), set(cases)
        if run is None:
            return Tally([])
        return Tally((r for r in run.records if r.case in wanted), {*run.broken_cases, *run.manifest.defective})

    def finished(self, label: str, cases: Collection[str]) -> set[str]:
        done = Counter(r.case for r in self.tally(label, cases).planned if r.judged or r.last.cause in OF_THE_CASE)
        return {case for case, count in done.items() if count >= self._session.choices.repetitions}

    def measure(
        self,
        label: str,
        agent: AgentConfig,
        cases: Sequence[str],
        model: str | None = None,
        enough: Callable[[], bool] = lambda: False,
    ) -> Tally:
        """Raises Stopped unless all are finished. Once `enough` is true, a few from the start will do."""
        session, model = self._session, model or self._session.choices.model
        # If nothing could be judged, the user may have mended the cause since.
        done = self.finished(label, cases) if self.tally(label, cases).judged else set()
        if waiting := [case for case in cases if case not in done]:
            self._run_pytest(label, agent, model, waiting, _InOrder(cases, session.setup.deadline, enough))
            # A stored run can turn out to need its other trials judged again.
            if stale := sorted(done - self.finished(label, cases)):
                self._run_pytest(label, agent, model, stale, _InOrder(cases, session.setup.deadline, enough))
        self._require_same(label, agent, model)
        tally, done = self.tally(label, cases), self.finished(label, cases)
        if faults := [r.last for r in tally.unmeasured if r.case not in done or not tally.judged]:
            worst = next((fault for fault in faults if fault.cause != Cause.INTERRUPTED), faults[0])
            if worst.cause == Cause.BUDGET:
                raise Stopped("budget", worst.detail or "")
            words = f"{counted(len(faults), 'trial')} of {label} went unmeasured: {worst.detail}"
            raise Stopped("incomplete", words, worst.cause)
        if len(done) < len(cases) and time.monotonic() > session.setup.deadline:
            raise Stopped("budget", OUT_OF_HOURS)
        for record in tally.unmeasured:
            words = f"{record.case} could not be measured for {label} ({record.last.cause})"
            if words not in session.search.notes:
                session.note(words)
        return tally

    def _require_same(self, label: str, agent: AgentConfig, model: str) -> None:
        if (run := self._stored(label)) is None or model not in run.manifest.models:
            raise UserError(f"{model} takes none of the cases of {label}; does its entry list other cases?")
        identity = run.manifest.models[model].identity
        first = self._identities.setdefault(model, identity).model_copy(update={"agent": agent})
        if changed := [key for key, _, _ in first.changes(identity)]:
            raise UserError(f"the {', '.join(changed)} of {model} changed during this tuning; use another --run-dir")

    def _run_pytest(self, label: str, agent: AgentConfig, model: str, cases: Sequence[str], order: Scheduler) -> None:
        session, setup, began = self._session, self._session.setup, time.monotonic()
        repetitions = session.choices.repetitions

        def show(record: Record) -> None:
            if record.verdict != "not_needed":
                self._trials += 1
                session.say(f"  {one_line(record)}")
                session.keep_time()

        session.say(f"Measuring {label}: {counted(len(cases), 'case')}, {counted(repetitions, 'trial')} each")
        options = ["-m", "probe", f"--probe={AGENT}", f"--models={setup.matrix.path}", f"--model={model}", "--tb=no"]
        options += [f"--run-dir={session.folder.path / MEASUREMENTS / label}", f"--sandbox={setup.sandbox.name}"]
        options += [f"--repetitions={repetitions}", *(f"--case={case}" for case in cases)]
        if setup.matrix.models[model].requests_at_once > 1:
            options += ["-n", str(workers_wanted(setup.matrix, [model]))]
        request = PytestRequest(agent=agent, allowance=session.left(), scheduler=order, on_result=show, summary=False)
        try:
            run_quietly(setup.suite, request, options, files_to_collect([self._cases[case] for case in cases]))
        finally:
            self._runs.pop(label, None)
            self._seconds += time.monotonic() - began
