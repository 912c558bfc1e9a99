"""The first screen: for each kind of work, who passed, at what level, and what is within noise."""

from collections import Counter
from collections.abc import Iterator

from stagebench.configuration.families import FAMILIES, family_of
from stagebench.configuration.matrix import DEFAULT_LEVEL
from stagebench.records.result import PASS_MARK
from stagebench.reporting.document import Block, Cell
from stagebench.reporting.results import Entry, Row
from stagebench.reporting.standings import Standing, Table
from stagebench.reporting.tally import Tally
from stagebench.reporting.view import View
from stagebench.reporting.words import UNKNOWN, Words

_MOST_NAMED = 10
_SCORED = {name: family.points for name, family in FAMILIES.items() if family.points}


def standings(view: View) -> Iterator[Block]:
    words = view.words
    for table in [*view.pooled, *view.tables]:
        notes = [view.counts(table.tally)]
        cases, groups = len(table.tally.scores), len(table.tally.units)
        solved = "groups_solved" if groups < cases else "cases_solved"
        if groups < cases:
            notes.append(words("grouped", cases=cases, groups=groups))
        if table.extreme:
            notes.append(words(table.extreme))
        notes += [
            f"{note} ({count})" for note, count in Counter(c.note for c in table.cases.values() if c.note).items()
        ]
        if table.excluded:
            notes.append(words("excluded_here", cases=", ".join(table.excluded)))
        yield Block(
            view.title(table),
            conclusion(table, words),
            words.each(f"model {solved} rate_interval solved_at unmeasured_trials notes"),
            [_standing(view, table, standing) for standing in table.standings],
            notes,
        )


def conclusion(table: Table, words: Words) -> str:
    ranked = table.ranked
    level = [standing.row.name for standing in ranked if standing.tally.exact_rate == ranked[0].tally.exact_rate]
    beaten = ranked[0].beats if ranked else []
    close = [standing.row.name for standing in ranked if standing.row.name not in (*level, *beaten)]
    if table.conclusion not in ("tie", "too_few"):
        return words(f"conclusion_{table.conclusion}", top=", ".join(level))
    parts = [words("leads" if len(level) == 1 else "are_level", top=", ".join(level))]
    parts += [words("clear_lead", others=", ".join(beaten))] if beaten and len(level) == 1 else []
    if table.conclusion == "too_few":
        return " ".join([*parts, words("conclusion_too_few", cases=table.units, needed=table.cases_needed)])
    return " ".join(parts + [words("lead_may_be_luck", others=", ".join(close))] * bool(close))


def _standing(view: View, table: Table, standing: Standing) -> list[Cell | str]:
    words, tally, row = view.words, standing.tally, standing.row
    rate = Cell(UNKNOWN)
    if tally.rate is not None and (bounds := tally.interval):
        low, high = bounds
        text = f"{words.percent(tally.rate)} ({words.percent(low)}–{words.percent(high)})"
        rate = Cell(text, bar=(low, tally.rate, high))
    return [
        f"↳ {row.name}" if row.model.variant_of else row.name,
        view.share_cell(float(sum(tally.units)), len(tally.units), standing.entries),
        rate,
        solved_at(tally, row),
        words.number(len(tally.unmeasured)),
        "; ".join(remarks(table, standing, words)),
    ]


def solved_at(tally: Tally, row: Row) -> str:
    levels = Counter(record.solved_level or DEFAULT_LEVEL for record in tally.passed)
    ordered = [level for level in dict.fromkeys([*row.model.levels, *levels]) if level in levels]
    return ", ".join(f"{level} {levels[level]}" for level in ordered) or UNKNOWN


def remarks(table: Table, standing: Standing, words: Words) -> Iterator[str]:
    model, tally = standing.row.model, standing.tally
    if standing.partial:
        yield words("partial", judged=len(tally.scores), cases=table.suite_size)
    if standing.failed_checks:
        yield words("provisional", checks=", ".join(check.name for check in standing.failed_checks))
    if standing.superseded:
        yield words("superseded")
    if model.variant_of:
        yield words("variant", main=model.variant_of)
    if (score := tally.mean_score) is not None:
        graded = family_of(table.group).graded and not standing.partial
        mark = words("mean_passes" if score >= PASS_MARK else "mean_fails") if graded else ""
        yield words("mean_score", score=words.number(score, 1)) + mark
    if standing.beats:
        yield words("beats", others=", ".join(standing.beats))
    if tally.stable_failures:
        yield words("stable_count", count=len(tally.stable_failures))
    if standing.short_budget:
        yield words("short_budget")
    if standing.below_floor:
        yield words("below_floor", quantization=model.quantization)
    if model.serving and model.serving.cpu_moe:
        yield words("cpu_moe", layers=model.serving.cpu_moe)
    if model.serving and model.serving.notes:
        yield words("serving_notes")
    if model.text_suite_only:
        yield words("text_only")
    if model.hosted:
        yield words("hosted_on", date=standing.row.date)


def points(view: View) -> Iterator[tuple[Row, dict[str, Standing], float | None]]:
    """The total exists only for full coverage of both families."""
    for row in view.results.rows:
        parts = {table.group: s for table, s in view.standings() if table.group in _SCORED and s.row is row}
        if parts:
            whole = len(parts) == len(_SCORED) and not any(standing.partial for standing in parts.values())
            yield row, parts, sum(_SCORED[name] * (s.tally.rate or 0) for name, s in parts.items()) if whole else None


def totals(view: View) -> Iterator[Block]:
    words, rows = view.words, list[list[Cell | str]]()
    for row, parts, total in points(view):
        rates = {group: parts[group].tally.rate if group in parts else None for group in _SCORED}
        figures = [words.number(None if rate is None else _SCORED[group] * rate, 1) for group, rate in rates.items()]
        failed = sorted({check.name for standing in parts.values() for check in standing.failed_checks})
        notes = [words("no_total")] if total is None else []
        notes += [words("provisional", checks=", ".join(failed))] if failed else []
        rows.append([row.name, *figures, words.number(total, 1), "; ".join(notes)])
    if rows:
        tally = Tally((r for t in view.tables if t.group in _SCORED for r in t.tally.planned), view.excluded)
        yield Block("", "", words.each("model code_points chat_points total_points notes"), rows, [view.counts(tally)])


def flags(view: View) -> Iterator[Block]:
    words, rows = view.words, list[list[Cell | str]]()
    unsolved: dict[Table, list[str]] = {}
    for kind in ("defective", "broken", "skipped"):
        key, cases = f"flag_{kind}", getattr(view.results, kind)
        rows += [[words(key), words("every_model"), case, why.partition("\n")[0]] for case, why in cases.items()]
    for _, standing in view.standings():
        tally, by_case = standing.tally, dict[str, list[Entry]]()
        for entry in standing.entries:
            by_case.setdefault(entry.record.case, []).append(entry)
        for key, found in (("flag_stable", tally.stable_failures), ("flag_flip", tally.flips)):
            for case in found:
                last = next(record for record in tally.by_case[case] if record.verdict == "failed").last
                cell = Cell(case, "", by_case[case])
                rows.append([words(key), standing.row.name, cell, f"{last.failed_stage}: {last.cause}"])
    for table in view.tables:
        tallies = [Tally((entry.record for entry in s.entries), table.excluded) for s in table.standings]
        for case in table.cases:
            scores = [tally.scores[case] for tally in tallies if case in tally.scores]
            if len(scores) > 1 and not any(scores):
                unsolved.setdefault(table, []).append(case)
    for table, cases in unsolved.items():
        names = set(cases)
        entries = [entry for standing in table.standings for entry in standing.entries if entry.record.case in names]
        listed = ", ".join(cases[:_MOST_NAMED]) + " …" * (len(cases) > _MOST_NAMED)
        rows.append(
            [words("flag_unsolved"), words("every_model"), Cell(words.count(len(cases), "case"), "", entries), listed]
        )
    for row in view.results.rows:
        tally = Tally((entry.record for entry in row.entries if entry.record.mode == "official"), view.excluded)
        if len(tally.scores) > 1 and not tally.passed:
            rows.append([words("flag_zero"), row.name, UNKNOWN, words("flag_zero_why")])
        elided = row.select(lambda entry: entry.record.verdict == "failed" and bool(entry.record.last.likely_elided))
        rows += [
            [words("flag_elided"), row.name, Cell(e.record.case, "", [e]), ", ".join(e.record.last.likely_elided)]
            for e in elided
        ]
        wavering = Counter(test for e in row.entries for attempt in e.record.attempts for test in attempt.wavered)
        rows += [[words("flag_wavered"), row.name, UNKNOWN, f"{test} ({count})"] for test, count in wavering.items()]
    if rows:
        yield Block("", "", words.each("flag model case detail"), rows, [view.counts()])
