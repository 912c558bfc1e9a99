"""Probes: diagnostics that stand apart from every official table."""

from collections import defaultdict
from collections.abc import Iterator

from stagebench.records.result import Record
from stagebench.reporting.document import Block, Cell
from stagebench.reporting.results import Entry, Row
from stagebench.reporting.sections.agents import AGENT_HEADINGS, agent_cells
from stagebench.reporting.tally import Tally, mean, total
from stagebench.reporting.view import View
from stagebench.reporting.words import UNKNOWN

_PHASES_WITHOUT_REPAIR = 6


def all_probes(view: View) -> Iterator[Block]:
    probes: dict[str, dict[tuple[Row, str, str], list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for row in view.results.rows:
        for entry in row.select(lambda entry: entry.record.mode == "probe"):
            record = entry.record
            probes[record.probe or "probe"][row, record.table, record.probe_setting or ""].append(entry)
    for probe, groups in probes.items():
        headings, cells = {"team": (_TEAM, _team), "forced-reasoning": (_FORCED, _forced)}.get(probe, (_AGENT, _agent))
        rows = [
            [row.name, group, setting, *cells(view, row, entries)] for (row, group, setting), entries in groups.items()
        ]
        tally = Tally((entry.record for entries in groups.values() for entry in entries), view.excluded)
        yield Block(probe, "", view.words.each(f"model family setting {headings}"), rows, [view.counts(tally)])


def _paired(view: View, row: Row, entries: list[Entry]) -> tuple[Tally, Tally]:
    """The probe's trials, and the same model's official ones, on the cases and repetitions that both judged."""

    def key(entry: Entry) -> object:
        return entry.record.case, entry.record.repetition, entry.case.prompt, entry.case.judge

    def judged(candidates: list[Entry]) -> dict[object, Record]:
        return {key(entry): entry.record for entry in candidates if entry.record.verdict != "unmeasured"}

    lowest = "forced-reasoning", next(iter(row.model.levels), None)
    base = judged(row.select(lambda entry: (entry.record.probe, entry.record.probe_setting) == lowest))
    base |= judged(row.select(lambda entry: entry.record.mode == "official"))
    probe = judged(entries)
    shared = [key for key in probe if key in base]
    return Tally((probe[key] for key in shared), view.excluded), Tally((base[key] for key in shared), view.excluded)


def _multiples(view: View, probe: Tally, base: Tally) -> list[str]:
    return [
        view.words.multiple(*(total(getattr(record, cost) for record in tally.judged) for tally in (probe, base)))
        for cost in ("tokens", "seconds")
    ]


def _passes(view: View, entries: list[Entry], base: Tally) -> list[Cell | str]:
    tally = Tally((entry.record for entry in entries), view.excluded)
    return [
        view.share_cell(len(tally.passed), len(tally.judged), entries),
        view.words.share(len(base.passed), len(base.judged)) if base.judged else view.words("no_official"),
    ]


_FORCED = "passed official right_code score_change token_multiple time_multiple"


def _forced(view: View, row: Row, entries: list[Entry]) -> list[Cell | str]:
    probe, base = _paired(view, row, entries)
    judged = Tally((entry.record for entry in entries), view.excluded).judged
    change = UNKNOWN
    if probe.mean_score is not None and base.mean_score is not None:
        change = f"{view.words.number(base.mean_score, 1)} → {view.words.number(probe.mean_score, 1)}"
    right = view.words.share(sum(record.code_passed for record in judged), len(judged))
    return [*_passes(view, entries, base), right, change, *_multiples(view, probe, base)]


_TEAM = "phases accepted judge_passed alone undecodable combined_speed token_multiple time_multiple"


def _team(view: View, row: Row, entries: list[Entry]) -> list[Cell | str]:
    words, (probe, base) = view.words, _paired(view, row, entries)
    facts = [entry.record.last.team for entry in entries if entry.record.last.team]
    before, after = (sum(getattr(fact, f"undecodable_{when}_repair") for fact in facts) for when in ("before", "after"))
    due = mean(_PHASES_WITHOUT_REPAIR + (fact.repair_asked or "repair" in fact.phases) for fact in facts)
    decisions = [fact.accepted for fact in facts if fact.accepted is not None]
    decided = [words.share(sum(decisions), len(decisions))] if decisions else []
    undecided = [words("undecided", count=len(facts) - len(decisions))] if len(decisions) < len(facts) else []
    return [
        f"{words.number(mean(len(fact.phases) for fact in facts), 1)}/{words.number(due, int(bool(due and due % 1)))}",
        "; ".join(decided + undecided) or UNKNOWN,
        *_passes(view, entries, base),
        f"{before} → {words.share(after, sum(fact.structured_replies for fact in facts))}",
        words.number(mean(fact.combined_tokens_per_second for fact in facts), 1),
        *_multiples(view, probe, base),
    ]


_AGENT = f"{AGENT_HEADINGS} mean_tokens"


def _agent(view: View, row: Row, entries: list[Entry]) -> list[Cell | str]:
    return [*agent_cells(view, entries), view.words.number(mean(entry.record.tokens for entry in entries))]
