"""The last words of a tuning: what it decided, what it wrote, and how to use that."""

from collections.abc import Iterator
from pathlib import Path

from stagebench.counts import counted
from stagebench.reporting.words import UNKNOWN, Words
from stagebench.tuning.decision import TuningResult
from stagebench.tuning.layout import CANDIDATES, DECISION, DIFF, REPLACED
from stagebench.tuning.report import against_answer, per_solution


def verdict_lines(decision: TuningResult) -> Iterator[str]:
    yield f"{'Adopted' if decision.adopted else 'The original stays'}: {decision.reason}"
    name = decision.finalist if decision.adopted else decision.unproved
    if removed := decision.removes.get(name or ""):
        yield f"The candidate {name} removes or rewrites {counted(len(removed), 'line')} of yours:"
        yield from (f"  {line}" for line in removed)
        yield Words()("how_to_lock")
    if against := decision.against:
        yield against_answer(decision.model, against, Words())
        for model, each in ((decision.model, against.ours), (against.model, against.theirs)):
            parts = zip(per_solution(each, Words()), (" tokens", " s", ""), strict=True)
            if known := [f"{figure}{unit}" for figure, unit in parts if figure != UNKNOWN]:
                yield f"  A solution by {model} takes {', '.join(known)}, with its failures"


def file_lines(decision: TuningResult, folder: Path, entry: str, own: Path | None, applied: bool) -> Iterator[str]:
    """`own` is the user's file or folder, if the `entry` names one."""
    kind, written = decision.kind, folder / (decision.wrote or "")
    copy = f"copy it over {own}" if own else f"copy it, and name the copy as agent.{kind} in {entry}"
    if applied:
        yield f"Wrote {own}, which {decision.model} uses from now on. What was there is in {folder / REPLACED}"
    elif decision.adopted:
        yield f"Wrote {written}. To use it, {'run this command again with --apply, or ' * bool(own)}{copy}"
    elif decision.unproved:
        yield f"Wrote the best candidate, marked unproved, to {written}"
        yield f"It may do harm, so --apply does not take it. To try it, name a copy as agent.{kind} of a second entry"
    else:
        yield f"Wrote no {kind} to use, so go on as before. What was tried is in {folder / CANDIDATES}"
    yield f"The report is {folder / 'report.html'}. Beside it are {DECISION} and {DIFF}"
    if decision.unfinished:
        yield f"Not finished: {decision.unfinished}. The same --run-dir goes on from here"
