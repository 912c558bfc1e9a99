"""RUN/report.json: pytest-json-report's output, made to agree with the records."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from stagebench.configuration.files import write_atomically
from stagebench.errors import Refusal
from stagebench.records.base import dumped
from stagebench.records.result import SCHEMA, Record, Trial
from stagebench.records.sheet import Sheet, refuse_newer
from stagebench.store.folder import RunFolder, first_fault, parse_sheet, read_json
from stagebench.store.layout import PYTEST_REPORT, trial_folder

_OUTCOMES = {"passed": "passed", "failed": "failed", "unmeasured": "error"}


def _record_in(test: object) -> Any:
    metadata = test.get("metadata") if isinstance(test, dict) else None
    return metadata.get("stagebench") if isinstance(metadata, dict) else None


def write_pytest_report(folder: RunFolder, report: dict[str, Any], sheet: Sheet, records: list[Record]) -> None:
    """Lists every planned trial once. Left alone, the plugin calls an interrupted test passed, and omits the rest."""
    ran = {Trial.model_validate(found).key: test for test in report.get("tests", []) if (found := _record_in(test))}
    summary = {**Counter(_OUTCOMES[r.verdict] for r in records), "total": len(records), "collected": len(records)}
    head = {key: value for key, value in report.items() if key != "tests"}
    head |= {"summary": summary, "stagebench": dumped(sheet), "tests": []}  # last, so that its list can be left open

    def pieces() -> Iterator[str]:
        """A test at a time: the whole text of a large run would be its peak of memory."""
        yield json.dumps(head, default=str).removesuffix("]}")
        for number, record in enumerate(records):
            test = ran.get(record.key, {"nodeid": trial_folder(record), "lineno": 0, "keywords": []})
            metadata = {**test.get("metadata", {}), "stagebench": dumped(record)}
            entry = {**test, "outcome": _OUTCOMES[record.verdict], "metadata": metadata}
            yield f"{',' if number else ''}\n{json.dumps(entry, default=str)}"
        yield "]}\n"

    write_atomically(folder.path / PYTEST_REPORT, pieces())


def read_pytest_report(path: Path) -> tuple[Sheet, list[Record]]:
    """For a report.json that has been copied away from its run."""
    report = read_json(path)
    if not isinstance(report.get("tests"), list):
        raise Refusal(f"{path}: is not the output of pytest-json-report")
    records = []
    for test in report["tests"]:
        if isinstance(found := _record_in(test), dict):
            refuse_newer(found.get("schema"), SCHEMA, path)
            try:
                records.append(Record.model_validate(found))
            except ValidationError as error:
                raise Refusal(f"{path}: the record of {test.get('nodeid')} is damaged: {first_fault(error)}") from None
        elif isinstance(test, dict) and {"official", "probe"} & set(test.get("keywords", [])):
            raise Refusal(f"{path}: {test.get('nodeid')} has no record; give the run's folder instead")
    if len({record.key for record in records}) < len(records):
        raise Refusal(f"{path}: lists the same trial twice")
    sheet = parse_sheet(report["stagebench"], path) if isinstance(report.get("stagebench"), dict) else Sheet()
    return sheet.covering(records), records
