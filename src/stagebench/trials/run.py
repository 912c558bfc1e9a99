"""A run from its preflight to its report.json."""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from stagebench.cases.prompt import case_prompt
from stagebench.configuration.matrix import CPU, Matrix
from stagebench.errors import Refusal
from stagebench.judging.outline import Exam
from stagebench.records.base import Frozen
from stagebench.records.result import Record, Trial
from stagebench.records.sheet import ModelSheet, RigSheet, Serving, Sheet
from stagebench.sandbox.layers import with_agent, with_environment
from stagebench.sandbox.protocol import Sandbox
from stagebench.serving.allowance import Allowance
from stagebench.serving.site import SERVED, LocalSite, Site, site_of
from stagebench.serving.steward import Orders, Steward, card_of
from stagebench.solvers.harness import Outfit, load_outfit
from stagebench.store.folder import RunFolder, store_record, stored_record
from stagebench.store.layout import PYTEST_REPORT, server_log
from stagebench.store.pytest_report import write_pytest_report
from stagebench.trials.methods import TEAM
from stagebench.trials.plan import continued, new_sheet

Say = Callable[[str], None]


class Trying(Frozen):
    """What a tuning asks of a run: this agent in place of the entry's own, within what is left of its budgets."""

    outfit: Outfit | None = None
    allowance: Allowance = Allowance()


@dataclass(frozen=True)
class Brief:
    """What pytest collected, and what it was asked for."""

    matrix: Matrix
    trials: Mapping[str, Trial]
    """By pytest item, in order."""
    exams: Mapping[str, Exam]
    official: Collection[str]
    data_seed: int
    parallel: bool
    trying: Trying


class Run:
    steward: Steward

    def __init__(self, folder: RunFolder, sheet: Sheet, resumed: bool, team: bool) -> None:
        self.folder, self.sheet, self.resumed, self.team = folder, sheet, resumed, team
        self._unsaved: dict[object, Record] = {}
        self._lock = threading.Lock()

    def get_ahead(self, parallel: bool) -> None:
        """Starts in the background what the first request and the summary would otherwise wait for."""
        # A resumed run may need no model at all. With no workers, Ctrl-C must be able to break into a load.
        if parallel and not self.resumed:
            self.steward.warm_up()
        threading.Thread(target=_import_slow_libraries).start()

    def note(self, record: Record) -> None:
        """A trial saves its own record. This keeps the cause for one that could not, such as a lost worker's."""
        if record.verdict == "unmeasured":
            stored = stored_record(self.folder, record)
            if stored is None or stored.verdict == "unmeasured":
                self._unsaved[record.key] = record
                with suppress(OSError):
                    store_record(self.folder, record)

    def note_serving(self, name: str, serving: Serving, log: str) -> None:
        with self._lock:
            model = self.sheet.models[name].model_copy(update={"team_serving" if self.team else "serving": serving})
            self.sheet = self.sheet.model_copy(update={"models": {**self.sheet.models, name: model}})
            with suppress(OSError):  # it is saved again at the end, and the next reply will report the disk
                self.folder.save_sheet(self.sheet)
                if log:
                    self.folder.write(server_log(name), (self.folder.read(server_log(name)) or "") + log)

    def finish(self, report: dict[str, Any]) -> list[Record]:
        self.steward.close()
        records = [self._unsaved.get(record.key, record) for record in self.folder.records(self.sheet)]
        self.folder.save_sheet(self.sheet)
        write_pytest_report(self.folder, report, self.sheet, records)
        return records


@contextmanager
def open_run(folder: RunFolder, brief: Brief, sandbox: Sandbox, say: Say) -> Iterator[Run]:
    """Whatever could be refused is refused before this yields."""
    matrix, trials, exams = brief.matrix, brief.trials, brief.exams
    names = list(dict.fromkeys(trial.model for trial in trials.values()))
    team = any(trial.probe == TEAM for trial in trials.values())
    if team and any(trial.probe != TEAM for trial in trials.values()):
        raise Refusal("a team needs several slots, and an official run one. Run them one after the other")
    _keep_private(matrix, trials.values(), exams)
    with ExitStack() as stack:
        sites = {key: connect_site(matrix, key, stack, say) for key in dict.fromkeys(site_of(matrix, n) for n in names)}
        models = {name: _describe(brief, name, sites[site_of(matrix, name)], sandbox, say) for name in names}
        _refuse_shared_cards(matrix, models)
        rigs = {key: site.rig_sheet() for key, site in sites.items() if key != SERVED}
        # The floor on quantization is for served models too.
        rigs.setdefault("", RigSheet(min_quantization_bits=matrix.rigs[""].min_quantization_bits))
        for case in {exams[t.case].case.marker.environment: exams[t.case].case for t in trials.values()}.values():
            if case.environment:
                say(f"Preparing the environment {case.marker.environment}")
                with_environment(sandbox, case.environment, case.environment_files)
        sheet = new_sheet(list(trials.values()), exams, brief.official, models, rigs, sandbox, brief.data_seed)

        stack.enter_context(folder.locked())
        earlier = folder.sheet()
        if earlier is None and (folder.path / "trials").exists():
            raise Refusal(
                f"{folder.path} holds trials but no run.json, so what made them is unknown; use another folder"
            )
        run = Run(folder, continued(earlier, sheet, folder.path) if earlier else sheet, earlier is not None, team)
        try:
            folder.save_sheet(run.sheet)
            (folder.path / PYTEST_REPORT).unlink(missing_ok=True)  # it would outlive a kill, and look complete
        except OSError as error:
            raise Refusal(f"{folder.path} cannot be written to: {error.strerror}") from None

        if advice := sandbox.advice():
            say(f"Note: {advice}")
        on_cpu = [n for n in names if models[n].identity.get("device") == CPU and not matrix.rig_of(n).host]
        if brief.parallel and on_cpu:
            say(f"Warning: judging competes for the CPU with {', '.join(on_cpu)}, and slows it; -n 0 avoids that")
        orders = Orders(
            items={item: trial.model for item, trial in trials.items()},
            sheets=run.sheet.models,
            longest_prompt=max(len(case_prompt(exams[name].case)) for name in sheet.cases),
            team=team,
            parallel=brief.parallel,
        )
        run.steward = Steward(matrix, sites, orders, run.note_serving, say)
        stack.callback(run.steward.close)
        yield run


def _import_slow_libraries() -> None:
    for name in ("openai.resources.chat", "scipy.special"):
        import_module(name)


def _refuse_shared_cards(matrix: Matrix, models: Mapping[str, ModelSheet]) -> None:
    owners: dict[str, str | None] = {}
    for name, sheet in models.items():
        if (card := card_of(matrix, name, sheet)) and owners.setdefault(card, sheet.rig) != sheet.rig:
            raise Refusal(f"{matrix.where(name)} is on a card that another rig uses too; one card is one rig")


def _keep_private(matrix: Matrix, trials: Iterable[Trial], exams: Mapping[str, Exam]) -> None:
    for trial in trials:
        if exams[trial.case].case.marker.private:
            matrix.require_private(trial.model, f"the private case {trial.case}")


def _describe(brief: Brief, name: str, site: Site, sandbox: Sandbox, say: Say) -> ModelSheet:
    matrix, sheet = brief.matrix, site.describe(name)
    if matrix.models[name].agent is None and brief.trying.outfit is None:
        return sheet
    outfit = brief.trying.outfit or load_outfit(matrix, name)
    if warning := outfit.mismatch(matrix.models[name].variant_of or name):
        say(f"Warning: {warning}")
    if outfit.setup:
        say(f"Preparing the agent of {name}")
        with_agent(sandbox, outfit.setup)
    return sheet.model_copy(update={"identity": {**sheet.identity, "agent": outfit.model_dump(exclude_defaults=True)}})


def connect_site(matrix: Matrix, key: str, stack: ExitStack, say: Say) -> Site:
    site: Site
    if key != SERVED and matrix.rigs[key].host:
        from stagebench.serving.remote import RemoteSite

        site = RemoteSite(matrix, key)
    else:
        site = LocalSite(matrix, key, say)
    stack.callback(site.disconnect)
    return site
