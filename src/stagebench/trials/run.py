"""A run from its preflight to its report.json."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from stagebench.cases.prompt import case_prompt
from stagebench.configuration.matrix import CPU, Matrix
from stagebench.errors import Refusal
from stagebench.judging.outline import Exam
from stagebench.records.result import Record, Trial
from stagebench.records.sheet import Serving, Sheet
from stagebench.sandbox.protocol import Sandbox
from stagebench.serving.site import SERVED, LocalSite, Site, site_of
from stagebench.serving.steward import Orders, Steward
from stagebench.store.folder import RunFolder, store_record, stored_record
from stagebench.store.layout import PYTEST_REPORT, server_log
from stagebench.store.pytest_report import write_pytest_report
from stagebench.trials.plan import continued, new_sheet

Say = Callable[[str], None]


class Run:
    steward: Steward

    def __init__(self, folder: RunFolder, sheet: Sheet, resumed: bool) -> None:
        self.folder, self.sheet, self.resumed = folder, sheet, resumed
        self._unsaved: dict[object, Record] = {}
        self._lock = threading.Lock()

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
            model = self.sheet.models[name].model_copy(update={"serving": serving})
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
def open_run(
    folder: RunFolder,
    matrix: Matrix,
    trials: Mapping[str, Trial],
    exams: Mapping[str, Exam],
    official: Collection[str],
    sandbox: Sandbox,
    data_seed: int,
    parallel: bool,
    say: Say,
) -> Iterator[Run]:
    """`trials` are by pytest item, in order. Whatever could be refused is refused before this yields."""
    names = list(dict.fromkeys(trial.model for trial in trials.values()))
    with ExitStack() as stack:
        sites = {key: _connect(matrix, key, stack, say) for key in dict.fromkeys(site_of(matrix, n) for n in names)}
        models = {name: sites[site_of(matrix, name)].describe(name) for name in names}
        rigs = {key: site.rig_sheet() for key, site in sites.items() if key != SERVED}
        sheet = new_sheet(list(trials.values()), exams, official, models, rigs, sandbox, data_seed)

        stack.enter_context(folder.locked())
        earlier = folder.sheet()
        if earlier is None and (folder.path / "trials").exists():
            raise Refusal(
                f"{folder.path} holds trials but no run.json, so what made them is unknown; use another folder"
            )
        run = Run(folder, continued(earlier, sheet, folder.path) if earlier else sheet, earlier is not None)
        try:
            folder.save_sheet(run.sheet)
            (folder.path / PYTEST_REPORT).unlink(missing_ok=True)  # it would outlive a kill, and look complete
        except OSError as error:
            raise Refusal(f"{folder.path} cannot be written to: {error.strerror}") from None

        on_cpu = [n for n in names if models[n].identity.get("device") == CPU and not matrix.rig_of(n).host]
        if parallel and on_cpu:
            say(f"Warning: judging competes for the CPU with {', '.join(on_cpu)}, and slows it; -n 0 avoids that")
        orders = Orders(
            items={item: trial.model for item, trial in trials.items()},
            sheets=run.sheet.models,
            longest_prompt=max(len(case_prompt(exams[name].case)) for name in sheet.cases),
            parallel=parallel,
        )
        run.steward = Steward(matrix, sites, orders, run.note_serving, say)
        stack.callback(run.steward.close)
        yield run


def _connect(matrix: Matrix, key: str, stack: ExitStack, say: Say) -> Site:
    site: Site
    if key != SERVED and matrix.rigs[key].host:
        from stagebench.serving.remote import RemoteSite

        site = RemoteSite(matrix, key)
    else:
        site = LocalSite(matrix, key, say)
    stack.callback(site.disconnect)
    return site
