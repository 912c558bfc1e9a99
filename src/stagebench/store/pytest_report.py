"""RUN/report.json: pytest-json-report's output, made to agree with the records."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from stagebench.configuration.files import write_atomically
from stagebench.errors import UserError
from stagebench.records.base import dumped
from stagebench.records.manifest import Manifest, refuse_newer
from stagebench.records.result import SCHEMA, Record, Trial
from stagebench.store.folder import RunFolder, first_fault, parse_manifest, read_json
from stagebench.store.layout import PYTEST_REPORT, trial_folder

_OUTCOMES = {"passed": "passed", "failed": "failed", "unmeasured": "error"}


def _outcome(record: Record) -> str:
    return "skipped" if record.skipped else _OUTCOMES[record.verdict]


def _record_in(test: object) -> Any:
    metadata = test.get("metadata") if isinstance(test, dict) else None
    return metadata.get("stagebench") if isinstance(metadata, dict) else None


def write_pytest_report(folder: RunFolder, report: dict[str, Any], manifest: Manifest, records: list[Record]) -> None:
    """Lists every planned trial once. Left alone, the plugin calls an interrupted test passed, and omits the rest."""
    ran = {
        Trial.model_validate(found).key: json.dumps(test, default=str)  # as text, it takes a fifth of the memory
        for test in report.get("tests", [])
        if (found := _record_in(test))
    }
    summary = {**Counter(map(_outcome, records)), "total": len(records), "collected": len(records)}
    head = {key: value for key, value in report.items() if key != "tests"}
    head |= {"summary": summary, "stagebench": dumped(manifest), "tests": []}  # last, so that its list can be left open

    def pieces() -> Iterator[str]:
        """A test at a time: the whole text of a large run would be its peak of memory."""
        yield json.dumps(head, default=str).removesuffix("]}")
        for number, record in enumerate(records):
            unrun: dict[str, Any] = {"nodeid": trial_folder(record), "lineno": 0, "keywords": []}
            test = json.loads(ran.pop(record.key)) if record.key in ran else unrun
            metadata = {**test.get("metadata", {}), "stagebench": dumped(record)}
            entry = {**test, "outcome": _outcome(record), "metadata": metadata}
            yield f"{',' if number else ''}\n{json.dumps(entry, default=str)}"
        yield "]}\n"

    write_atomically(folder.path / PYTEST_REPORT, pieces())


def read_pytest_report(path: Path) -> tuple[Manifest, list[Record]]:
    """For a report.json that has been copied away from its run."""
    report = read_json(path)
    if not isinstance(report.get("tests"), list):
        raise UserError(f"{path}: is not the output of pytest-json-report")
    records = []
    for test in report["tests"]:
        if isinstance(found := _record_in(test), dict):
            refuse_newer(found.get("schema"), SCHEMA, path)
            try:
                records.append(Record.model_validate(found))
            except ValidationError as error:
                raise UserError(
                    f"{path}: the record of {test.get('nodeid')} is damaged: {first_fault(error)}"
                ) from None
        elif isinstance(test, dict) and {"official", "probe"} & set(test.get("keywords", [])):
            raise UserError(f"{path}: {test.get('nodeid')} has no record; give the run's folder instead")
    if len({record.key for record in records}) < len(records):
        raise UserError(f"{path}: lists the same trial twice")
    manifest = parse_manifest(report["stagebench"], path) if isinstance(report.get("stagebench"), dict) else Manifest()
    return manifest.covering(records), records
