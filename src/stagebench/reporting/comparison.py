"""Two models, one test at the 5% level."""

from collections.abc import Callable

from stagebench.counts import counted
from stagebench.errors import UserError, suggest
from stagebench.records.base import Frozen
from stagebench.records.manifest import CaseManifest
from stagebench.records.result import table_name
from stagebench.reporting.answer import field_of
from stagebench.reporting.noise import ALPHA, Pairing, Scores, cases_needed
from stagebench.reporting.results import Results
from stagebench.reporting.standings import POOLS, Standing
from stagebench.reporting.tally import Tally

EVERYTHING, BOTH = "all", "repository and generated"


class Side(Frozen):
    model: str
    counts: dict[str, int]
    pass_rate: float | None
    interval: tuple[float, float] | None
    provisional: list[str]
    stable_failures: list[str]
    flips: list[str]


class Comparison(Frozen):
    winner: str | None
    leader: str | None
    """Ahead, though perhaps by luck."""
    result: str
    """winner, tie or incomplete."""
    reason: str
    scope: str
    cases: int
    too_few_cases: bool
    p_value: float
    difference: float
    provisional: bool
    excluded: list[str]
    sides: list[Side]


def decide(first: Scores, second: Scores) -> int:
    """1 if the first is better beyond noise, -1 if the second is, and 0 for a tie."""
    pairing = Pairing.of(first, second)
    return 0 if pairing.p_value > ALPHA else (1 if pairing.gain > 0 else -1)


def scope_filter(results: Results, scope: str) -> Callable[[CaseManifest], bool]:
    if scope == BOTH:
        return lambda case: any(wanted(case) for wanted in POOLS.values())
    if scope in (*POOLS, EVERYTHING):
        return POOLS.get(scope, lambda case: not case.separate)
    cases = [case for run in results.runs for case in run.manifest.cases.values()]
    known = {name for case in cases for name in (case.family, table_name(case.family, case.series))}
    if scope not in known:
        raise UserError(f'the run has no family "{scope}"; {suggest(scope, [*known, *POOLS, EVERYTHING])}')
    return lambda case: scope in (case.family, table_name(case.family, case.series))


def compare(results: Results, first: str, second: str, scope: str | None = None) -> Comparison:
    if first == second:
        raise UserError("name two different models")
    rows = results.row(first), results.row(second)
    if scope is None:  # the cases that the report's answer is about
        cases = [entry.case for entry in rows[0].entries if entry.record.mode == "official"]
        pools = [name for name, wanted in POOLS.items() if any(map(wanted, cases))]
        scope = EVERYTHING if results.race or not pools else BOTH if len(pools) > 1 else pools[0]
    wanted, excluded = scope_filter(results, scope), results.excluded
    standings = []
    for row in rows:
        entries = row.select(lambda entry: entry.record.mode == "official" and wanted(entry.case))
        standings.append(Standing(row, entries, Tally((entry.record for entry in entries), excluded), partial=False))
    if raced := results.race is not None:
        shared = standings[0].tally.scores.keys() & standings[1].tally.scores.keys()
        for standing in standings:
            standing.tally = Tally(record for record in standing.tally.judged if record.case in shared)
    ours, theirs = (standing.tally for standing in standings)
    pairing = Pairing.of(ours.scores, theirs.scores)
    count = len(pairing.differences)
    winner, result, units = None, "tie", "groups of cases" if len(ours.units) < len(ours.scores) else "cases"
    ahead, p_value = (first, second)[pairing.gain < 0], pairing.p_value
    if raced and count and (field := field_of(results, wanted)) and {first, second} <= set(field.race.models):
        # A race stops because of its results, which the plain test does not allow for.
        p_value = field.race.p_value(ahead, second if ahead == first else first)
    points = counted(round(100 * abs(pairing.gain)), "point")
    lead = f"{ahead} leads by {points}" if pairing.gain else "the two are level"
    if ours.outstanding or theirs.outstanding or ours.scores.keys() != theirs.scores.keys() or not count:
        so_far = f"{lead} so far, but " if count else ""
        result, reason = "incomplete", f"{so_far}the two have not both been judged on every planned case"
    elif count < cases_needed():
        reason = f"{lead}. There are too few cases to tell a lead from luck: {count}, where it takes {cases_needed()}"
    elif pairing.gain and p_value <= ALPHA:
        winner, result = ahead, "winner"
        reason = f"{lead}, which is beyond noise (p = {p_value:.2g} on {count} {units})"
    else:
        reason = f"{lead}{', which may be luck' * bool(pairing.gain)} (p = {p_value:.2g} on {count} {units})"
    if provisional := [standing.row.name for standing in standings if standing.failed_checks]:
        reason += f". This is provisional: {' and '.join(provisional)} failed the compatibility check"
    return Comparison(
        winner=winner,
        leader=ahead if pairing.gain else None,
        result=result,
        reason=reason,
        scope=scope,
        cases=count,
        too_few_cases=count < cases_needed(),
        p_value=p_value,
        difference=pairing.gain,
        provisional=bool(provisional),
        excluded=sorted(excluded),
        sides=[_side(standing) for standing in standings],
    )


def _side(standing: Standing) -> Side:
    tally = standing.tally
    return Side(
        model=standing.row.name,
        counts=tally.counts(),
        pass_rate=tally.rate,
        interval=tally.interval,
        provisional=[f"{check.name}: {check.detail}" for check in standing.failed_checks],
        stable_failures=tally.stable_failures,
        flips=tally.flips,
    )
