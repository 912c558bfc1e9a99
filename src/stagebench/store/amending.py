"""Changing a run after it has ended."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stagebench.errors import UserError
from stagebench.records.manifest import Manifest
from stagebench.store.folder import RunFolder, read_json
from stagebench.store.layout import MANIFEST, PYTEST_REPORT
from stagebench.store.pytest_report import write_pytest_report


class Amendment:
    def __init__(self, folder: RunFolder, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest

    def change(self, **fields: Any) -> None:
        self.manifest = self.manifest.model_copy(update=fields)
        self.folder.withdraw_reports()
        self.folder.save_manifest(self.manifest)


@contextmanager
def amending(path: Path) -> Iterator[Amendment]:
    """Holds the run's lock, and brings its report.json up to date afterwards."""
    folder = RunFolder(path)
    if not (folder.path / MANIFEST).is_file():
        raise UserError(f"{folder.path} is not a run folder: it has no {MANIFEST}")
    with folder.locked():
        manifest = folder.manifest()
        assert manifest
        amendment, earlier = Amendment(folder, manifest), folder.path / PYTEST_REPORT
        report = read_json(earlier) if earlier.exists() else {}
        try:
            yield amendment
        finally:
            write_pytest_report(folder, report, amendment.manifest, folder.records(amendment.manifest))
