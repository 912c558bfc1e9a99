"""A run folder on this machine."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from stagebench.causes import Cause
from stagebench.configuration.files import read_text, write_atomically
from stagebench.errors import Unmeasured, UserError
from stagebench.records.manifest import FORMAT, Manifest, refuse_newer
from stagebench.records.result import Record, Trial
from stagebench.store.layout import COMBINED, MANIFEST, PYTEST_REPORT, RECORD, REPORTS, RunStore, trial_folder

INTERRUPTED = Unmeasured(
    Cause.INTERRUPTED, "the run stopped before this was measured; run it again with the same --run-dir"
)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.abspath(os.path.expanduser(path)))

    def read(self, path: str) -> str | None:
        try:
            with open(os.path.join(self.path, path), "rb") as stream:
                return stream.read().decode("utf-8-sig", errors="replace")
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, path: str, text: str, durable: bool = False) -> None:
        if path.startswith("/") or ".." in path.split("/"):
            raise ValueError(f"{path} is outside the run folder")
        write_atomically(self.path / path, text, durable=durable)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The kernel drops the lock when its holder dies, so a killed run never blocks the next."""
        lock = FileLock(self.path / ".lock", thread_local=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except Timeout:
            raise UserError(f"{self.path} is in use by another run; wait for it, or choose another folder") from None
        except OSError as error:
            raise UserError(f"{self.path} cannot be used as a run folder: {error.strerror}") from None
        try:
            yield
        finally:
            lock.release()

    def manifest(self) -> Manifest | None:
        path = self.path / MANIFEST
        return parse_manifest(read_json(path), path) if path.is_file() else None

    def save_manifest(self, manifest: Manifest) -> None:
        self.write(MANIFEST, manifest.model_dump_json(indent=1), durable=True)

    def withdraw_reports(self) -> None:
        """Before any result changes, since they would outlive a kill and look complete."""
        for name in (*REPORTS, *(f"{COMBINED}/{name}" for name in REPORTS), PYTEST_REPORT):
            (self.path / name).unlink(missing_ok=True)

    def records(self, manifest: Manifest) -> list[Record]:
        """One for every planned trial, so that nothing drops out of a denominator."""
        records = []
        for trial in manifest.plan:
            record = stored_record(self, trial)
            if manifest.race and trial.mode == "official" and (not record or record.last.cause == Cause.INTERRUPTED):
                record = Record.not_needed(trial)
            record = record or Record.of_fault(trial, INTERRUPTED)
            if record.judge not in (None, manifest.cases[trial.case].judge):
                record = Record.of_fault(trial, Unmeasured(Cause.INTERRUPTED, "re-judging stopped here; run it again"))
            records.append(record)
        return records


def read_json(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(read_text(path, limit=2**31))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: is damaged: {error}") from None
    if not isinstance(document, dict):
        raise UserError(f"{path}: was not written by stagebench")
    return document


def parse_manifest(document: dict[str, Any], where: Path) -> Manifest:
    refuse_newer(document.get("format"), FORMAT, where)
    try:
        manifest = Manifest.model_validate(document)
    except ValidationError as error:
        raise UserError(f"{where}: is damaged: {first_fault(error)}") from None
    if any(trial.case not in manifest.cases or trial.model not in manifest.models for trial in manifest.plan):
        raise UserError(f"{where}: is damaged: its plan names a model or a case that it does not describe")
    return manifest


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"


def stored_record(store: RunStore, trial: Trial) -> Record | None:
    """A record that a power cut has damaged counts as absent: it is made again from the saved replies."""
    try:
        return Record.model_validate_json(store.read(f"{trial_folder(trial)}/{RECORD}") or "")
    except ValidationError:
        return None


def store_record(store: RunStore, record: Record) -> None:
    store.write(f"{trial_folder(record)}/{RECORD}", record.model_dump_json())
