"""The records of one run or several, as rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from stagebench.causes import Cause
from stagebench.errors import UserError, suggest
from stagebench.records.manifest import CaseManifest, Manifest, ModelManifest, RigManifest
from stagebench.records.result import Record
from stagebench.store.folder import RunFolder
from stagebench.store.layout import PYTEST_REPORT
from stagebench.store.pytest_report import read_pytest_report


class EmptyRun(UserError):
    """The folder is there, but no run ever began in it."""


@dataclass(frozen=True, eq=False)
class StoredRun:
    path: Path
    manifest: Manifest
    planned: list[Record]
    file: Path | None = None
    """The report.json that it was read from, if it was not read from its folder."""

    @cached_property
    def records(self) -> list[Record]:
        """A trial that was not needed is in no rate, and is no fault."""
        groups, needed = self.manifest.groups(), (r for r in self.planned if r.verdict != "not_needed")
        return [r.model_copy(update={"group": groups[r.case]}) if r.case in groups else r for r in needed]

    @cached_property
    def skipped_cases(self) -> dict[str, str]:
        return {r.case: r.last.detail or "" for r in self.records if r.last.cause == Cause.SKIPPED}

    @cached_property
    def broken_cases(self) -> dict[str, str]:
        """Those whose reference failed. They are an instrument fault for every model."""
        return {r.case: r.last.detail or "" for r in self.records if r.last.cause == Cause.REFERENCE}


def load_run(path: Path) -> StoredRun:
    """From a run's folder, or from a report.json alone."""
    folder = RunFolder(path)
    if folder.path.is_file():
        return StoredRun(folder.path.parent, *read_pytest_report(folder.path), folder.path)
    if not folder.path.is_dir():
        raise UserError(f"there is no run at {folder.path}")
    if manifest := folder.manifest():
        return StoredRun(folder.path, manifest, folder.records(manifest))
    if (folder.path / PYTEST_REPORT).is_file():
        return load_run(folder.path / PYTEST_REPORT)
    raise EmptyRun(f"{folder.path} holds no run: it has neither run.json nor {PYTEST_REPORT}")


@dataclass(frozen=True)
class Entry:
    record: Record
    run: StoredRun

    @property
    def case(self) -> CaseManifest:
        return self.run.manifest.cases[self.record.case]


@dataclass(eq=False)
class Row:
    """One model in one configuration, on one rig."""

    name: str
    model: ModelManifest
    rig: RigManifest | None
    run: StoredRun
    entries: list[Entry] = field(default_factory=list)

    def select(self, wanted: Callable[[Entry], bool]) -> list[Entry]:
        return [entry for entry in self.entries if wanted(entry)]

    @property
    def date(self) -> str:
        return self.model.serving.date if self.model.serving else self.run.manifest.started[:10]


class Results:
    def __init__(self, runs: Sequence[StoredRun], *, apart: bool = False) -> None:
        """With `apart`, each run has rows of its own, which bear its name."""
        self._apart = apart
        self.runs = list({run.file or run.path: run for run in runs}.values())
        self.defective = {case: why for run in self.runs for case, why in run.manifest.defective.items()}
        self.broken = {case: why for run in self.runs for case, why in run.broken_cases.items()}
        self.skipped = {case: why for run in self.runs for case, why in run.skipped_cases.items()}
        self.excluded = {*self.defective, *self.broken, *self.skipped}
        self.race = self.runs[0].manifest.race if len(self.runs) == 1 else None
        self.rows: list[Row] = []
        for run in self.runs:
            entries: dict[str, list[Entry]] = {name: [] for name in run.manifest.models}
            for record in run.records:
                entries[record.model].append(Entry(record, run))
            for name, own in entries.items():
                self._add(name, own, run)
        uses = Counter(row.name for row in self.rows)
        for row in self.rows:
            if uses[row.name] > 1 or apart:
                row.name = f"{row.name} ({self.label(row.run)})"

    @classmethod
    def load(cls, paths: Sequence[Path]) -> "Results":
        return cls([load_run(path) for path in paths])

    def label(self, run: StoredRun) -> str:
        unique = sum(other.path.name == run.path.name for other in self.runs) == 1
        return run.path.name if unique else f"{run.path.name} #{self.runs.index(run) + 1}"

    def row(self, name: str) -> Row:
        names = {row.name: row for row in self.rows}
        if name not in names:
            raise UserError(f'the run has no model "{name}"; {suggest(name, names)}')
        return names[name]

    def _add(self, name: str, entries: list[Entry], run: StoredRun) -> None:
        """A model from another run joins its row only if nothing about it differs, and no trial is there twice."""
        model = run.manifest.models[name]
        rig = run.manifest.rigs.get(model.rig) if model.rig is not None else None
        keys = {entry.record.key for entry in entries}
        for row in () if self._apart else self.rows:
            same = (row.name, row.model.identity, row.rig) == (name, model.identity, rig) and model.identity.stored()
            if same and _same_service(row.model, model) and not any(entry.record.key in keys for entry in row.entries):
                row.entries += entries
                return
        if entries:
            self.rows.append(Row(name, model, rig, run, entries))


def _same_service(first: ModelManifest, second: ModelManifest) -> bool:
    """A provider can change a model under its name, so a hosted row is a snapshot of one day."""

    def service(model: ModelManifest) -> object:
        serving = model.serving
        checks = serving and serving.compatibility and [check.passed for check in serving.compatibility.checks]
        return serving and (serving.server_build, serving.served_weights, checks, model.hosted and serving.date)

    return service(first) == service(second)
