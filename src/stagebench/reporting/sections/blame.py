"""Whose fault each failure was."""

from collections import Counter
from collections.abc import Iterator

from stagebench.reporting.document import Block, Cell
from stagebench.reporting.view import View
from stagebench.reporting.words import UNKNOWN

_CLASSES = {
    "model": "failed",
    "format": "mixed",
    "limit": "mixed",
    "transport": "unmeasured",
    "instrument": "unmeasured",
}


def by_class(view: View) -> Iterator[Block]:
    rows: list[list[Cell | str]] = []
    for table, standing in view.standings():
        records = [record for record in standing.tally.planned if record.case not in view.results.defective]
        if causes := Counter(record.last.cause for record in records if record.last.cause):
            counts = [
                view.count_cell(standing, lambda record, name=name: record.last.failure_class == name, tone)  # type: ignore[misc]
                for name, tone in _CLASSES.items()
            ]
            listed = ", ".join(f"{cause} {count}" for cause, count in causes.most_common())
            rows.append([standing.row.name, table.title, *counts, listed])
    if rows:
        headings = view.words.each("model family " + " ".join(f"class_{name}" for name in _CLASSES) + " causes")
        yield Block("", "", headings, rows, [view.counts()])


def format_against_code(view: View) -> Iterator[Block]:
    rows: list[list[Cell | str]] = []
    for table, standing in view.standings():
        tally = standing.tally
        attempts = [attempt for record in tally.judged for attempt in record.attempts]
        if faults := Counter(attempt.contract for attempt in attempts if attempt.failure_class == "format"):
            broken = [e for e in standing.entries if any(a.failure_class == "format" for a in e.record.attempts)]
            rows.append([
                standing.row.name,
                table.title,
                view.share_cell(len(tally.passed), len(tally.judged), standing.entries),
                view.share_cell(sum(record.code_passed for record in tally.judged), len(tally.judged), broken),
                ", ".join(f"{contract} {count}" for contract, count in faults.most_common()) or UNKNOWN,
            ])  # fmt: skip
    if rows:
        yield Block(
            "", "", view.words.each("model family official right_code broken_deliveries"), rows, [view.counts()]
        )
