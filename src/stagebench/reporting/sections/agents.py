"""Whether the job was finished: episodes, and agents in a repository."""

from collections import Counter
from collections.abc import Iterator

from stagebench.records.result import Record
from stagebench.reporting.document import Block, Cell
from stagebench.reporting.results import Entry
from stagebench.reporting.tally import Tally, mean
from stagebench.reporting.view import View
from stagebench.reporting.words import UNKNOWN

AGENT_HEADINGS = "coverage precision resolve_rate steps"


def _knew_and_kept_quiet(record: Record) -> bool:
    facts = record.last.episode
    return facts is not None and facts.reached_evidence and not facts.submitted


def episodes(view: View) -> Iterator[Block]:
    words, rows = view.words, list[list[Cell | str]]()
    for table, standing in view.standings():
        if facts := [record.last.episode for record in standing.tally.judged if record.last.episode]:
            causes = Counter(record.last.cause for record in standing.tally.judged if record.last.cause)
            rows.append([
                standing.row.name,
                table.title,
                Cell(words.number(standing.tally.mean_score, 1), "", standing.entries),
                ", ".join(f"{cause} {count}" for cause, count in causes.most_common()) or UNKNOWN,
                view.count_cell(standing, _knew_and_kept_quiet, "mixed"),
                words.share(sum(fact.malformed_calls for fact in facts), sum(fact.calls for fact in facts)),
                words.number(mean(fact.turns for fact in facts), 1),
            ])  # fmt: skip
    if rows:
        yield Block(
            "", "", words.each("model family score how_it_broke undelivered malformed turns"), rows, [view.counts()]
        )


def agent_cells(view: View, entries: list[Entry]) -> list[Cell | str]:
    tally = Tally((entry.record for entry in entries), view.excluded)
    facts = [record.last.agent for record in tally.judged if record.last.agent]
    evaluable = sum(fact.evaluable for fact in facts)
    return [
        view.share_cell(evaluable, len(tally.judged), entries),
        view.share_cell(len(tally.passed), evaluable, entries),
        view.share_cell(len(tally.passed), len(tally.judged), entries),
        view.words.number(mean(fact.steps for fact in facts), 1),
    ]


def repository_agents(view: View) -> Iterator[Block]:
    rows = [
        [standing.row.name, table.title, *agent_cells(view, standing.entries)]
        for table, standing in view.standings()
        if any(record.last.agent for record in standing.tally.judged)
    ]
    if rows:
        yield Block("", "", view.words.each(f"model family {AGENT_HEADINGS}"), rows, [view.counts()])
