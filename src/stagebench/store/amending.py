"""Changing a run after it has ended."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stagebench.errors import Refusal
from stagebench.records.sheet import Sheet
from stagebench.store.folder import RunFolder, read_json
from stagebench.store.layout import PYTEST_REPORT, SHEET
from stagebench.store.pytest_report import write_pytest_report


class Amendment:
    def __init__(self, folder: RunFolder, sheet: Sheet) -> None:
        self.folder, self.sheet = folder, sheet

    def change(self, **fields: Any) -> None:
        self.sheet = self.sheet.model_copy(update=fields)
        self.folder.save_sheet(self.sheet)


@contextmanager
def amending(path: Path) -> Iterator[Amendment]:
    """Holds the run's lock, and brings its report.json up to date afterwards."""
    folder = RunFolder(path)
    if not (folder.path / SHEET).is_file():
        raise Refusal(f"{folder.path} is not a run folder: it has no {SHEET}")
    with folder.locked():
        sheet = folder.sheet()
        assert sheet
        amendment = Amendment(folder, sheet)
        try:
            yield amendment
        finally:
            earlier = folder.path / PYTEST_REPORT
            report = read_json(earlier) if earlier.exists() else {}
            write_pytest_report(folder, report, amendment.sheet, folder.records(amendment.sheet))
