"""A run from its preflight to its report.json."""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from stagebench.cases.prompt import case_prompt
from stagebench.configuration.matrix import CPU, Matrix
from stagebench.errors import UserError
from stagebench.judging.case_test import CaseTest
from stagebench.records.agent import AgentConfig
from stagebench.records.manifest import Manifest, ModelManifest, RaceManifest, RigManifest, Serving
from stagebench.records.result import Record, Trial
from stagebench.sandbox.layers import with_agent, with_environment
from stagebench.sandbox.protocol import Sandbox
from stagebench.serving.host import SERVED, Host, host_of
from stagebench.serving.remote import connect_host
from stagebench.serving.server_pool import ServerPool, ServingPlan, card_of
from stagebench.solvers.harness import load_agent_config
from stagebench.store.folder import RunFolder, store_record, stored_record
from stagebench.store.layout import PYTEST_REPORT, REPORTS, server_log
from stagebench.store.pytest_report import write_pytest_report
from stagebench.trials.methods import TEAM
from stagebench.trials.plan import continued, new_manifest, with_whole_digests

Say = Callable[[str], None]


@dataclass(frozen=True)
class RunPlan:
    """What pytest collected, and what it was asked for."""

    matrix: Matrix
    trials: Mapping[str, Trial]
    """By pytest item, in order."""
    tests: Mapping[str, CaseTest]
    official: Collection[str]
    data_seed: int
    parallel: bool
    agent: AgentConfig | None
    """In place of each entry's own."""
    race: RaceManifest | None = None


class Run:
    pool: ServerPool

    def __init__(self, folder: RunFolder, manifest: Manifest, resumed: bool, team: bool) -> None:
        self.folder, self.manifest, self.resumed, self.team = folder, manifest, resumed, team
        self._unsaved: dict[object, Record] = {}
        self._lock = threading.Lock()
        # Files of those names in a folder that held no run are the user's own.
        self._owns_reports = resumed or not any((folder.path / name).exists() for name in REPORTS)

    def get_ahead(self, parallel: bool) -> None:
        """Starts in the background what the first request and the summary would otherwise wait for."""
        # A resumed run may need no model at all. With no workers, Ctrl-C must be able to break into a load.
        if parallel and not self.resumed:
            self.pool.warm_up()
        self.pool.recheck()
        threading.Thread(target=_import_slow_libraries).start()

    def note(self, record: Record) -> None:
        """A trial saves its own record. This keeps the cause for one that could not, such as a lost worker's."""
        if record.verdict == "not_needed" and self.manifest.race:
            return  # which is what a race makes of no record, and this must not replace an earlier cause
        if record.judged:
            self._unsaved.pop(record.key, None)
        else:
            stored = stored_record(self.folder, record)
            if stored is None or not stored.judged:
                self._unsaved[record.key] = record
                with suppress(OSError):
                    store_record(self.folder, record)

    def note_serving(self, name: str, serving: Serving, log: str) -> None:
        with self._lock:
            model = self.manifest.models[name].model_copy(update={"team_serving" if self.team else "serving": serving})
            self.manifest = self.manifest.model_copy(update={"models": {**self.manifest.models, name: model}})
            with suppress(OSError):  # it is saved again at the end, and the next reply will report the disk
                self.folder.save_manifest(self.manifest)
                if log:
                    self.folder.write(server_log(name), (self.folder.read(server_log(name)) or "") + log)

    def note_race(self, race: RaceManifest) -> None:
        with self._lock, suppress(OSError):
            self.manifest = self.manifest.model_copy(update={"race": race})
            self.folder.save_manifest(self.manifest)

    def finish(self, report: dict[str, Any]) -> list[Record]:
        self.pool.close()
        records = [self._unsaved.get(record.key, record) for record in self.folder.records(self.manifest)]
        self.folder.save_manifest(self.manifest)
        if self._owns_reports:
            self.folder.withdraw_reports()  # any that were written while it ran
        write_pytest_report(self.folder, report, self.manifest, records)
        return records


@contextmanager
def open_run(folder: RunFolder, plan: RunPlan, sandbox: Sandbox, say: Say) -> Iterator[Run]:
    """Whatever could be refused is refused before this yields."""
    matrix, trials, tests = plan.matrix, plan.trials, plan.tests
    names = list(dict.fromkeys(trial.model for trial in trials.values()))
    team = any(trial.probe == TEAM for trial in trials.values())
    if team and any(trial.probe != TEAM for trial in trials.values()):
        raise UserError("a team needs several slots, and an official run one. Run them one after the other")
    _keep_private(matrix, trials.values(), tests)
    with ExitStack() as stack:
        keys = dict.fromkeys(host_of(matrix, name) for name in names)
        hosts = {key: stack.enter_context(connect_host(matrix, key, say)) for key in keys}
        models = {name: _describe(plan, name, hosts[host_of(matrix, name)], sandbox, say) for name in names}
        _refuse_shared_cards(matrix, models)
        rigs = {key: host.rig_manifest() for key, host in hosts.items() if key != SERVED}
        # The floor on quantization is for served models too.
        rigs.setdefault("", RigManifest(min_quantization_bits=matrix.rigs[""].min_quantization_bits))
        for case in {tests[t.case].case.marker.environment: tests[t.case].case for t in trials.values()}.values():
            if case.environment:
                say(f"Preparing the environment {case.marker.environment}")
                with_environment(sandbox, case.environment, case.environment_files)
        manifest = new_manifest(list(trials.values()), tests, plan.official, models, rigs, sandbox, plan.data_seed)

        stack.enter_context(folder.locked())
        earlier = folder.manifest()
        if earlier is None and (folder.path / "trials").exists():
            raise UserError(
                f"{folder.path} holds trials but no run.json, so what made them is unknown; use another folder"
            )
        earlier = earlier and with_whole_digests(earlier, tests, say)
        manifest = continued(earlier, manifest, folder.path) if earlier else manifest
        if plan.race:
            begun = earlier.race if earlier and earlier.race else RaceManifest()
            race = plan.race.model_copy(update={"order": begun.order, "turns": begun.turns})
            cases = {t.case for t in trials.values() if t.case not in manifest.defective}
            manifest = manifest.model_copy(update={"race": race.extended(manifest, cases, names)})
        run = Run(folder, manifest, earlier is not None, team)
        try:
            if earlier:
                folder.withdraw_reports()
            folder.save_manifest(run.manifest)
            (folder.path / PYTEST_REPORT).unlink(missing_ok=True)
        except OSError as error:
            raise UserError(f"{folder.path} cannot be written to: {error.strerror}") from None

        if advice := sandbox.advice():
            say(f"Note: {advice}")
        on_cpu = [n for n in names if models[n].identity.device == CPU and not matrix.rig_of(n).host]
        if plan.parallel and on_cpu:
            say(f"Warning: judging competes for the CPU with {', '.join(on_cpu)}, and slows it; -n 0 avoids that")
        serving = ServingPlan(
            items={item: trial.model for item, trial in trials.items()},
            manifests=run.manifest.models,
            longest_prompt=max(
                len(case_prompt(tests[name].case)) for name in {trial.case for trial in trials.values()}
            ),
            team=team,
            parallel=plan.parallel,
            open_ended=plan.race is not None,
            puts_off=True,
        )
        run.pool = ServerPool(matrix, hosts, serving, run.note_serving, say)
        stack.callback(run.pool.close)
        yield run


def _import_slow_libraries() -> None:
    for name in ("openai.resources.chat", "scipy.special"):
        import_module(name)


def _refuse_shared_cards(matrix: Matrix, models: Mapping[str, ModelManifest]) -> None:
    owners: dict[str, str | None] = {}
    for name, manifest in models.items():
        if (card := card_of(matrix, name, manifest)) and owners.setdefault(card, manifest.rig) != manifest.rig:
            raise UserError(f"{matrix.where(name)} is on a card that another rig uses too; one card is one rig")


def _keep_private(matrix: Matrix, trials: Iterable[Trial], tests: Mapping[str, CaseTest]) -> None:
    for trial in trials:
        if tests[trial.case].case.marker.private:
            matrix.require_private(trial.model, f"the private case {trial.case}")


def _describe(plan: RunPlan, name: str, host: Host, sandbox: Sandbox, say: Say) -> ModelManifest:
    matrix, manifest = plan.matrix, host.describe(name)
    if matrix.models[name].agent is None and plan.agent is None:
        return manifest
    agent = plan.agent or load_agent_config(matrix, name)
    if warning := agent.mismatch(matrix.models[name].variant_of or name):
        say(f"Warning: {warning}")
    if agent.setup or agent.conda_packages:
        say(f"Preparing the agent of {name}")
        with_agent(sandbox, agent)
    return manifest.model_copy(update={"identity": manifest.identity.model_copy(update={"agent": agent})})
