"""Results in a terminal."""

import textwrap
from collections.abc import Callable
from statistics import fmean

from stagebench.causes import Cause
from stagebench.counts import counted
from stagebench.records.result import Attempt, Record
from stagebench.reporting.document import Block
from stagebench.reporting.results import Results
from stagebench.reporting.text import visible
from stagebench.reporting.view import View
from stagebench.reporting.words import Words

_MOST_TRIALS = 40
_WIDTH, _MOST_LINES = 110, 26


def attempt_line(attempt: Attempt) -> str:
    if attempt.verdict == "passed":
        return "passed" + (f" with {attempt.score:g} points" if attempt.score is not None else "")
    if attempt.cause == Cause.SKIPPED:
        return f"skipped ({attempt.detail})"
    where = f" at {attempt.failed_stage}" if attempt.verdict == "failed" else ""
    code = f"; its recovered code {attempt.code_verdict}" if attempt.code_verdict else ""
    return f"{attempt.verdict}{where} ({attempt.failure_class}: {attempt.cause}){code}"


def one_line(record: Record) -> str:
    probe = f" [{record.probe} {record.probe_setting or ''}".rstrip() + "]" if record.probe else ""
    repetition = f" #{record.repetition}" if record.repetition > 1 else ""
    climbed = f", level {record.last.level}" if len(record.attempts) > 1 else ""
    cost = f", {record.seconds:.1f} s" if record.seconds is not None else ""
    return f"{record.model} {record.case}{repetition}{probe}: {attempt_line(record.last)}{climbed}{cost}"


def explain(record: Record) -> str:
    """The stage, and the compiler's or the tests' own words."""
    lines = [one_line(record)]
    lines += [f"Before that, at level {attempt.level}: {attempt_line(attempt)}" for attempt in record.attempts[:-1]]
    lines.append(record.last.detail or "")
    if record.last.folder:
        lines.append(f"Its files are in the run folder, under {record.last.folder}")
    return visible("\n".join(lines))


def print_summary(results: Results, write: Callable[[str], None]) -> None:
    from stagebench.reporting.sections import sections

    view = View(results)
    few = sum(len(run.records) for run in results.runs) <= _MOST_TRIALS
    for section in sections(view, *(["trials"] if few else []), "summary", "total", "probes"):
        write(f"-- {view.words(f'section_{section.key}')} --")
        for block in section.blocks:
            for line in [*_lines(block), ""]:
                write(visible(line))
    print_answer(view, write)


def print_answer(view: View, write: Callable[[str], None]) -> None:
    """In under 30 lines, however many models there are."""
    from stagebench.reporting.sections.answer import answer

    blocks, lines = list(answer(view)), list[str]()
    for number, (label, text) in enumerate(blocks[0].statements if blocks else []):
        lines += textwrap.wrap(f"{label}{':' if number else '.'} {text}", _WIDTH, subsequent_indent="  ", max_lines=4)
    if (found := view.recommendation) and len(found.rivals) > 1:
        lines += ["", f"Beside {found.pick}, on the cases that both took:"]
        for rival in found.rivals[: _MOST_LINES - len(lines)]:
            rates = f"{view.words.percent(rival.pass_rate)} against {view.words.percent(rival.pick_pass_rate)}"
            state = "" if rival.covered else "; it could still be better"
            lines.append(f"  {rival.model}: {rates} on {view.words.count(rival.cases, 'case')}{state}")
    for line in lines:
        write(visible(line))


class RunningRates:
    """The standings of a plain run, in which the models come one after another."""

    def __init__(self) -> None:
        self._passed: dict[str, dict[object, bool]] = {}

    def add(self, record: Record) -> None:
        if record.judged:
            self._passed.setdefault(record.model, {})[record.key[1:]] = record.verdict == "passed"

    def line(self, seconds_left: float) -> str:
        words, models = Words(), dict(self._passed)
        shared = set.intersection(*map(set, models.values())) if models else set()
        rates = [f"{name} {words.percent(fmean(own[key] for key in shared))}" for name, own in models.items() if shared]
        so_far = f"On the {counted(len(shared), 'trial')} that they share so far: {', '.join(rates)}. " * bool(rates)
        return f"{so_far}About {words.duration(seconds_left)} left"


def _lines(block: Block) -> list[str]:
    rows = [list(block.headings), *([" ".join(cell.text.split()) for cell in row] for row in block.cells)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return [": ".join(filter(None, [block.title, block.lead])), *table, *(f"  {note}" for note in block.notes)]
