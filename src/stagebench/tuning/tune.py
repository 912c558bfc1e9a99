"""A tuning from its split to its decision: a search on the tuning cases, then one finalist on those held out."""

from collections.abc import Mapping

from stagebench.causes import Cause
from stagebench.errors import Unmeasured
from stagebench.records.agent import AgentConfig
from stagebench.solvers.harness import load_agent_config
from stagebench.store.layout import folder_name
from stagebench.tuning.against import Against, compare
from stagebench.tuning.contest import Contest
from stagebench.tuning.decision import TuningResult, conditions
from stagebench.tuning.forecast import Forecast
from stagebench.tuning.guidance import GuidanceTuner
from stagebench.tuning.held_out import Arm, HeldOut
from stagebench.tuning.layout import DECISION, HELD_OUT, ORIGINAL, UNPROVED
from stagebench.tuning.leaks import HeldOutAnswers
from stagebench.tuning.measuring import Measurements
from stagebench.tuning.outputs import output_name, write_outputs
from stagebench.tuning.plan import read_stored
from stagebench.tuning.rule import CEILING, Ruling
from stagebench.tuning.session import Session, Stopped
from stagebench.tuning.split import MOST_FOR_TUNING, Split, tuning_order, units_of
from stagebench.tuning.tuners import make_tuner

INTERRUPTED = "it was interrupted"
_NO_FINALIST = "no candidate scored more than the original on the tuning cases, or as much for less"


class Tuning:
    def __init__(self, session: Session, original: AgentConfig, sides: Split) -> None:
        self._session, self._search, self._sides = session, session.search, sides
        self._measurements = Measurements(session, {case.id: case for case in [*sides.tuning, *sides.held_out]})
        self._contest = Contest(session, self._measurements, original, HeldOutAnswers(sides.held_out))
        self._held_out = HeldOut(self._measurements, [[case.id for case in unit] for unit in units_of(sides.held_out)])
        self._forecast = Forecast(session, sides, self._held_out.units)
        self._dead_end: Stopped | None = None
        """Why the search has no finalist."""
        self._ruling: Ruling | None = None
        self._against: Against | None = None

    def run(self) -> tuple[TuningResult, Mapping[str, str]]:
        """The decision, and the files of the finalist if there was one. However it stops, it writes what it has."""
        stop = None
        for line in self._forecast.opening():
            self._session.say(line)
        try:
            self._find_finalist()
            if self._search.finalist:
                self._decide(self._search.finalist)
            if self._session.setup.against:
                self._compare(self._session.setup.against)
        except Stopped as stopped:
            stop = stopped
        except Unmeasured as fault:
            stop = Stopped("budget" if fault.cause == Cause.BUDGET else "incomplete", fault.detail)
        except KeyboardInterrupt:
            stop = Stopped("interrupted", INTERRUPTED)
        decision = self._result(stop)
        files = {name: self._session.choices.files_of(agent) for name, agent in self._contest.agents.items()}
        write_outputs(self._session.folder, decision, files)
        return decision, files[decision.finalist or ORIGINAL]

    def _find_finalist(self) -> None:
        session, contest, search = self._session, self._contest, self._search
        if search.closed:
            contest.restore()
            return
        tuner = make_tuner(session, contest, self._sides)
        try:
            contest.begin([case.id for case in tuning_order(self._sides)[:MOST_FOR_TUNING]], self._forecast.candidates)
        except Stopped as stopped:
            if stopped.cause == Cause.NO_TOOLS and isinstance(tuner, GuidanceTuner):
                tuner.refined()  # probes need no tools, so there can still be an unproved candidate
            raise
        if pace := self._measurements.seconds_per_trial:
            session.say(self._forecast.hours(pace))
        if (rate := contest.tallies[ORIGINAL].rate or 0) >= CEILING and not session.choices.cut_cost:
            words = f"the original is at the ceiling ({rate:.0%}), so only --cut-cost has anything to win"
            self._dead_end = Stopped("ceiling", words)
            return
        try:
            tuner.enter_candidates()
        except Stopped as stopped:
            if stopped.outcome != "stalled":
                raise
            self._dead_end = stopped
            return
        if finalist := contest.finalist():
            search.closed, search.finalist = True, finalist
            search.save(session.folder)
        else:
            self._dead_end = Stopped("kept", _NO_FINALIST)

    def _decide(self, finalist: str) -> None:
        held_out = self._held_out
        held_out.arms = {name: Arm(self._contest.agents[name]) for name in (ORIGINAL, finalist)}
        # A decision stands, also one by an earlier release's rule. To decide again would be a second chance.
        earlier = read_stored(TuningResult, self._session.folder, DECISION)
        if earlier and earlier.finalist and earlier.outcome in ("adopted", "kept"):
            state = "adopted" if earlier.adopted else "rejected"
            self._ruling = earlier.held_out or Ruling.model_validate({"state": state, "reason": earlier.reason})
            return
        for count in held_out.looks():
            try:
                held_out.measure(count)
            except (Stopped, KeyboardInterrupt):
                ruling = held_out.ruling(finalist, min(held_out.reached(*held_out.arms), count))
                # A gain counts after any unit, but the answer is no only at the end of a batch.
                self._ruling = ruling if ruling.state == "adopted" else ruling.model_copy(update={"state": "open"})
                raise
            self._ruling = held_out.ruling(finalist, count)
            if self._ruling.state != "open":
                return
            self._session.say(f"So far, {self._ruling.reason}")

    def _compare(self, model: str) -> None:
        """All take the same cases: those that decided, and then more until this question is settled too."""
        session, held_out, matrix = self._session, self._held_out, self._session.setup.matrix
        if not held_out.units:
            session.note(f"no case is held out, so {model} takes none")
            return
        original, name = self._contest.original, f"against-{folder_name(model)}"
        ours = self._search.finalist if self._ruling and self._ruling.state != "rejected" else None
        held_out.arms = held_out.arms or {ORIGINAL: Arm(original)}
        decided = held_out.reached(*held_out.arms)
        held_out.arms[name] = Arm(load_agent_config(matrix, model) if matrix.models[model].agent else original, model)
        prices = [matrix.models[entry].price for entry in (session.choices.model, model)]
        for count in (count for count in held_out.looks() if count >= decided):
            try:
                held_out.measure(count)
            finally:
                if reached := min(held_out.reached(*held_out.arms), count):
                    tallies = held_out.tally(ours or ORIGINAL, reached), held_out.tally(name, reached)
                    units = held_out.units
                    self._against = compare(model, ours or ORIGINAL, tallies, prices, units[:reached], len(units))
            if self._against and self._against.answer != "unknown":
                return

    def _conclusion(self, stop: Stopped | None) -> tuple[str, str, str | None]:
        """The outcome, the reason, and the candidate to write as unproved."""
        ruling, finalist, too_few = self._ruling, self._search.finalist, self._forecast.too_few
        if ruling and ruling.state == "adopted":
            return "adopted", ruling.reason, None
        if ruling and ruling.state != "open":
            unproved = finalist if ruling.state == "unproved" else None
            if too_few and unproved:
                return (
                    "too_few_cases",
                    f"{too_few}; {ruling.reason if self._held_out.units else self._so_far(unproved)}",
                    unproved,
                )
            return "kept", ruling.reason, unproved
        if end := self._dead_end:
            if end.outcome == "kept" and too_few and (guess := self._contest.best_guess()):
                return "too_few_cases", f"{too_few}; {self._so_far(guess)}", guess
            return end.outcome, str(end), None
        assert stop
        if (guess := finalist or self._contest.best_guess()) is None:
            return stop.outcome, str(stop), None
        measured = ruling and ruling.result and ruling.result.cases
        return stop.outcome, f"{stop}; so far, {ruling.reason if ruling and measured else self._so_far(guess)}", guess

    def _so_far(self, name: str) -> str:
        if name not in self._contest.tallies:
            return f"{name} has not been measured"
        new, old = (self._contest.tallies[side] for side in (name, ORIGINAL))
        passed = [f"{len(tally.passed)} of {len(tally.judged)}" for tally in (new, old)]
        return f"on the tuning cases {name} passed {passed[0]}, and the original {passed[1]}"

    def _result(self, stop: Stopped | None) -> TuningResult:
        session, contest, held_out, kind = self._session, self._contest, self._held_out, self._session.choices.kind
        outcome, reason, unproved = self._conclusion(stop)
        tallies = dict(contest.tallies)
        # Every row counts the same cases. One that has not begun would leave the others none.
        begun = [name for name in held_out.arms if held_out.reached(name)]
        tallies |= {HELD_OUT + name: held_out.tally(name, held_out.reached(*begun)) for name in begun}
        removes = {name: contest.removed_by(agent) for name, agent in contest.agents.items()}
        return TuningResult(
            adopted=outcome == "adopted",
            reason=reason,
            outcome=outcome,
            unfinished=str(stop) if stop else None,
            kind=kind,
            model=session.choices.model,
            steps=contest.original.steps,
            finalist=self._search.finalist,
            unproved=unproved,
            held_out=self._ruling,
            smallest_gain=self._forecast.gain,
            removes={name: lines for name, lines in removes.items() if lines},
            against=self._against,
            wrote=output_name(kind) if outcome == "adopted" else unproved and f"{UNPROVED}/{output_name(kind)}",
            tuning_cases=[case.id for case in self._sides.tuning],
            held_out_cases=[case.id for case in self._sides.held_out],
            set_aside_cases=[case.id for case in self._sides.set_aside],
            conditions=conditions(tallies),
            notes=self._search.notes,
            spent=session.spent(),
        )
