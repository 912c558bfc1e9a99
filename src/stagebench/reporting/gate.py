"""The CI gate: does a run meet the bar?"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction

from stagebench.causes import Cause
from stagebench.configuration.gate import Floor, GateSettings
from stagebench.counts import counted
from stagebench.errors import UserError, suggest
from stagebench.records.result import Record
from stagebench.reporting.noise import ALPHA, Pairing, Scores, significant
from stagebench.reporting.results import Results, StoredRun
from stagebench.reporting.standings import Standing, same_case
from stagebench.reporting.tally import Tally

_STOPPED = (Cause.INTERRUPTED, Cause.NOT_ASKED, Cause.WORKER_LOST, Cause.HOST_LOST)
# A drop of this much is never called noise just because the run was too small to tell.
_LARGE_DROP = Fraction(10, 100)
Pairs = dict[str, tuple[Scores, Scores]]


class Exit(IntEnum):
    MET = 0
    BELOW = 1
    USAGE = 2
    INSTRUMENT = 3
    INCOMPLETE = 4


@dataclass
class GateResult:
    findings: list[tuple[Exit, str]] = field(default_factory=list)
    new_failures: list[str] = field(default_factory=list)
    inconclusive: list[str] = field(default_factory=list)
    """They leave the exit status as it is."""

    def add(self, code: Exit, words: str) -> None:
        self.findings.append((code, words))

    @property
    def code(self) -> Exit:
        """A result that cannot be trusted comes before one that is too low."""
        found = {code for code, _ in self.findings}
        return next((code for code in (Exit.INSTRUMENT, Exit.INCOMPLETE, Exit.BELOW) if code in found), Exit.MET)

    @property
    def outcome(self) -> str:
        return "inconclusive" if self.inconclusive and self.code == Exit.MET else self.code.name.lower()


def drops(pairs: Mapping[str, tuple[Scores, Scores]]) -> set[str]:
    """The models whose scores (now, before) fell beyond noise, with one allowance for all of them."""
    return significant({name: Pairing.of(now, before).p_drop for name, (now, before) in pairs.items()})


def gate(run: StoredRun, settings: GateSettings, baseline: StoredRun | None = None) -> GateResult:
    result, records = GateResult(), _official(run)
    for case, reason in run.manifest.defective.items():
        result.add(Exit.MET, f"{case} is excluded as defective: {reason}")
    for case, reason in run.skipped_cases.items():
        result.add(Exit.INCOMPLETE if settings.whole_suite else Exit.MET, f"{case} was skipped: {reason}")
    _require_measurement(result, records, "the run")
    if not records:
        return result
    suite = {case for cases in run.manifest.suite_cases.values() for case in cases} - set(run.manifest.defective)
    for row in Results([run]).rows:
        entries = row.select(lambda entry: entry.record.mode == "official")
        for check in Standing(row, entries, Tally([]), partial=False).failed_checks:
            result.add(Exit.MET, f"{row.name} is provisional: {check.detail}")
        if entries and (missing := suite - {entry.record.case for entry in entries}):
            cases = counted(len(suite), "case")
            words = f"{row.name} was planned on {len(suite) - len(missing)} of the suite's {cases}"
            result.add(Exit.INCOMPLETE if settings.whole_suite else Exit.MET, words)
    for floor in settings.floors:
        _apply_floor(result, run, records, floor)
    if baseline:
        _judge_drops(result, _against_baseline(result, run, baseline, strict=settings.strict), settings.max_drop)
    return result


def _official(run: StoredRun) -> list[Record]:
    left_out = {*run.manifest.defective, *run.skipped_cases}
    return [record for record in run.records if record.mode == "official" and record.case not in left_out]


def _require_measurement(result: GateResult, records: list[Record], which: str) -> None:
    if not records:
        result.add(Exit.INCOMPLETE, f"{which} has no official result")
    groups: dict[tuple[Exit, str], list[Record]] = {}
    for record in Tally(records).unmeasured:
        faulty = record.last.failure_class == "instrument" and record.last.cause not in _STOPPED
        groups.setdefault((Exit.INSTRUMENT if faulty else Exit.INCOMPLETE, str(record.last.cause)), []).append(record)
    for (code, cause), group in groups.items():
        first = group[0]
        detail = (first.last.detail or "").partition("\n")[0]
        result.add(
            code, f"{which} has {len(group)} unmeasured ({cause}), such as {first.model} on {first.case}: {detail}"
        )


def _apply_floor(result: GateResult, run: StoredRun, records: list[Record], floor: Floor) -> None:
    models = sorted({record.model for record in records})
    families = sorted({name for record in records for name in (record.family, record.table)})
    for kind, name, known in (("model", floor.model, models), ("family", floor.family, families)):
        if name not in (None, "*", *known):
            raise UserError(f'a floor names the {kind} "{name}", which the run lacks; {suggest(str(name), known)}')
    groups = sorted({record.table for record in records})
    for model in models if floor.model == "*" else [floor.model]:
        for family in groups if floor.family == "*" else [floor.family]:
            chosen = [r for r in records if model in (None, r.model) and family in (None, r.family, r.table)]
            if family is None:
                chosen = [record for record in chosen if not run.manifest.cases[record.case].separate] or chosen
            scores = [score for name in models for score in Tally(r for r in chosen if r.model == name).units]
            scope = " on ".join(filter(None, [model, family])) or "overall"
            if not scores:
                if floor.family != "*":
                    result.add(Exit.INCOMPLETE, f"{scope}: nothing was judged")
                continue
            rate = sum(scores, Fraction(0)) / len(scores)
            met = rate >= Fraction(str(floor.min_pass_rate))
            relation = "which meets" if met else "below"
            words = f"{scope}: {float(rate):.1%} passed, {relation} the floor of {floor.min_pass_rate:.1%}"
            result.add(Exit.MET if met else Exit.BELOW, words)


def _against_baseline(result: GateResult, run: StoredRun, baseline: StoredRun, *, strict: bool) -> Pairs:
    """Returns each model's scores, now and before."""
    ours = _official(run)
    theirs = [record for record in _official(baseline) if record.case not in run.manifest.defective]
    names, old_names = ({record.model for record in records} for records in (ours, theirs))
    # With one model on each side, the question is whether the new one can replace the old.
    partners = {min(names): min(old_names)} if len(names) == len(old_names) == 1 else {n: n for n in names & old_names}
    _require_measurement(result, theirs, "the baseline")
    if theirs and not partners:
        raise UserError("the run and the baseline have no model in common")
    for name in sorted(old_names - set(partners.values())):
        result.add(Exit.INCOMPLETE, f"the baseline has {name}, and the run does not")
    shared = {record.case for record in ours} & {record.case for record in theirs}
    if changed := sorted(case for case in shared if not same_case(run, baseline, case)):
        words = f"these cases or their judges have changed since the baseline: {', '.join(changed):.500}"
        if len(changed) == len(shared):
            raise UserError(f"{words}. Run the baseline again, or: stagebench rejudge {baseline.path}")
        result.add(
            Exit.INCOMPLETE if strict or 2 * len(changed) > len(shared) else Exit.MET, f"{words}. They are not compared"
        )

    pairs: Pairs = {}
    failures = []
    for name, old_name in sorted(partners.items()):
        now = Tally((record for record in ours if record.model == name), changed)
        before = Tally(
            (record for record in theirs if record.model == old_name), [*changed, *baseline.manifest.defective]
        )
        if missing := {r.case for r in before.planned} - {r.case for r in now.planned}:
            result.add(Exit.INCOMPLETE, f"{name} was not run on {', '.join(sorted(missing)):.500}, as the baseline was")
        pairs[name] = now.scores, before.scores
        for case, score in now.scores.items():
            if score < before.scores.get(case, 0):
                stable, last = (
                    case in now.stable_failures,
                    next(r for r in now.by_case[case] if r.verdict == "failed").last,
                )
                change = f"{float(before.scores[case]):.0%} became {float(score):.0%}"
                words = f"{name} on {case}: {change}, at {last.failed_stage}"
                failures.append((not stable, score, f"{words} ({last.failure_class}{', stable' if stable else ''})"))
    result.new_failures = [words for _, _, words in sorted(failures)]
    if strict and failures:
        result.add(Exit.BELOW, f"{counted(len(failures), 'new failure')}, and the gate is strict")
    return pairs


def _judge_drops(result: GateResult, pairs: Pairs, max_drop: float | None) -> None:
    fallen, level = drops(pairs), ALPHA / max(len(pairs), 1)
    for name, scores in pairs.items():
        pairing = Pairing.of(*scores)
        figures = f"{pairing.gain:+.1%} on {counted(len(pairing.differences), 'case')}"
        smallest = pairing.smallest_drop(level)
        reach = "too few cases for any drop to show"
        if smallest is not None:
            reach = f"the smallest drop that this run could show is {counted(round(100 * smallest), 'point')}"
        if name in fallen:
            result.add(Exit.BELOW, f"{name} fell beyond noise: {figures} (p = {pairing.p_drop:.2g})")
        elif pairing.drop >= _LARGE_DROP:
            settle = f"about {counted(pairing.cases_to_settle(level), 'case')} would settle it"
            result.inconclusive.append(f"{name}: {figures}, which noise could explain; {reach}, and {settle}")
        else:
            result.add(Exit.MET, f"{name}: {figures}, {'no drop beyond noise; ' if smallest else ''}{reach}")
        if max_drop is not None and 100 * pairing.drop > Fraction(str(max_drop)):
            result.add(
                Exit.BELOW, f"{name} fell by {float(100 * pairing.drop):.1f} points, and the limit is {max_drop:g}"
            )
