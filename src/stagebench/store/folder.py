"""A run folder on this machine."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from stagebench.configuration.files import read_text, write_atomically
from stagebench.errors import Refusal, Unmeasured
from stagebench.records.result import Record, Trial
from stagebench.records.sheet import FORMAT, Sheet, refuse_newer
from stagebench.store.layout import RECORD, SHEET, Shelf, trial_folder

INTERRUPTED = Unmeasured(
    "interrupted", "the run stopped before this was measured; run it again with the same --run-dir"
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
            raise Refusal(f"{self.path} is in use by another run; wait for it, or choose another folder") from None
        except OSError as error:
            raise Refusal(f"{self.path} cannot be used as a run folder: {error.strerror}") from None
        try:
            yield
        finally:
            lock.release()

    def sheet(self) -> Sheet | None:
        path = self.path / SHEET
        return parse_sheet(read_json(path), path) if path.is_file() else None

    def save_sheet(self, sheet: Sheet) -> None:
        self.write(SHEET, sheet.model_dump_json(indent=1), durable=True)

    def records(self, sheet: Sheet) -> list[Record]:
        """One for every planned trial, so that nothing drops out of a denominator."""
        records = []
        for trial in sheet.plan:
            record = stored_record(self, trial) or Record.of_fault(trial, INTERRUPTED)
            if record.judge not in (None, sheet.cases[trial.case].judge):
                record = Record.of_fault(trial, Unmeasured("interrupted", "re-judging stopped here; run it again"))
            records.append(record)
        return records


def read_json(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(read_text(path, limit=2**31))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path}: is damaged: {error}") from None
    if not isinstance(document, dict):
        raise Refusal(f"{path}: was not written by stagebench")
    return document


def parse_sheet(document: dict[str, Any], where: Path) -> Sheet:
    refuse_newer(document.get("format"), FORMAT, where)
    try:
        sheet = Sheet.model_validate(document)
    except ValidationError as error:
        raise Refusal(f"{where}: is damaged: {first_fault(error)}") from None
    if any(trial.case not in sheet.cases or trial.model not in sheet.models for trial in sheet.plan):
        raise Refusal(f"{where}: is damaged: its plan names a model or a case that it does not describe")
    return sheet


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"


def stored_record(shelf: Shelf, trial: Trial) -> Record | None:
    """A record that a power cut has damaged counts as absent: it is made again from the saved replies."""
    try:
        return Record.model_validate_json(shelf.read(f"{trial_folder(trial)}/{RECORD}") or "")
    except ValidationError:
        return None


def store_record(shelf: Shelf, record: Record) -> None:
    shelf.write(f"{trial_folder(record)}/{RECORD}", record.model_dump_json())
