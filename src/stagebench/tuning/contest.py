"""The original against its candidates, on the tuning cases. Nothing is proved here: it only finds a finalist."""

from collections.abc import Sequence
from fractions import Fraction

from stagebench.counts import counted
from stagebench.records.agent import AgentConfig
from stagebench.reporting.tally import Tally
from stagebench.tuning.edits import removed_rules
from stagebench.tuning.layout import ORIGINAL
from stagebench.tuning.leaks import HeldOutAnswers
from stagebench.tuning.measuring import Measurements
from stagebench.tuning.rule import Outcomes, promising
from stagebench.tuning.session import Session

SEARCH_SHARE = 0.5
"""Of the time. The rest is kept for the held-out cases."""
_RULES_NAMED = 5


class Contest:
    def __init__(
        self, session: Session, measurements: Measurements, original: AgentConfig, answers: HeldOutAnswers
    ) -> None:
        self._session, self._search, self._measurements = session, session.search, measurements
        self.original, self.answers = original, answers
        self.agents: dict[str, AgentConfig] = {ORIGINAL: original}
        self.tallies: dict[str, Tally] = {}
        self.draft: tuple[str, AgentConfig] | None = None
        """The latest candidate, which may not have been measured yet."""
        self._eligible: list[str] = []

    @property
    def cases(self) -> list[str]:
        return self._search.cases or []

    def begin(self, cases: Sequence[str], candidates: int) -> None:
        """Measures the original. If time is short, the cases that it gets through are all that the others take."""
        if self._search.cases is None:
            share = SEARCH_SHARE / (candidates + 2)  # the original has one part, and the tuner's calls another
            self._measurements.measure(ORIGINAL, self.original, cases, enough=lambda: self._session.has_used(share))
            finished = self._measurements.finished(ORIGINAL, cases)
            self._search.cases = [case for case in cases if case in finished]
            if len(finished) < len(cases):
                self._session.note(
                    f"time is short, so candidates take {len(finished)} of the {len(cases)} tuning cases"
                )
        self.enter(ORIGINAL, self.original, eligible=False)

    def restore(self) -> None:
        """A search that was closed in an earlier start."""
        for name, agent in self._search.candidates.items():
            self.agents[name] = agent
            self.tallies[name] = self._measurements.tally(self.label(name), self.cases)

    def label(self, name: str) -> str:
        """Of its measurement, which it shares with an earlier candidate that is just the same."""
        return next(other for other, agent in self.agents.items() if agent == self.agents[name])

    def quoted_case(self, agent: AgentConfig) -> str | None:
        files_of = self._session.choices.files_of
        return self.answers.quoted_by(files_of(self.original), files_of(agent))

    def removed_by(self, agent: AgentConfig) -> list[str]:
        files_of = self._session.choices.files_of
        return removed_rules(
            files_of(self.original), files_of(agent), with_paths=self._session.choices.kind == "harness"
        )

    def enter(self, name: str, agent: AgentConfig, *, eligible: bool = True, base: str = ORIGINAL) -> bool:
        """Measures it, unless it quotes a held-out answer. True if it seems to be better than `base`."""
        agent = self._search.candidates.get(name, agent)
        if case := self.quoted_case(agent):
            self._session.note(f"refused {name}: it quotes the answer of the held-out case {case}")
            return False
        self.agents[name] = self._search.candidates[name] = agent
        self._search.save(self._session.folder)
        if removed := self.removed_by(agent):
            more = len(removed) - _RULES_NAMED
            named = "; ".join(f'"{rule}"' for rule in removed[:_RULES_NAMED])
            named += f"; and {more} more, which the report lists" if more > 0 else ""
            self._session.say(f"{name} removes or rewrites {counted(len(removed), 'line')} of yours: {named}")
        self.tallies[name] = self._measurements.measure(self.label(name), agent, self.cases)
        self._eligible += [name] * eligible
        return self._helps(name, base) and eligible

    def _helps(self, name: str, base: str) -> bool:
        return promising(Outcomes.of(self.tallies[name]), Outcomes.of(self.tallies[base]))

    def _gain(self, name: str) -> Fraction:
        scores = self.tallies[ORIGINAL].scores
        return Outcomes.of(self.tallies[name]).solved(scores) - sum(scores.values())

    def _best_of(self, names: Sequence[str]) -> str | None:
        def standing(name: str) -> tuple[Fraction, bool, float]:
            tokens = sum(Outcomes.of(self.tallies[name]).tokens.values())
            return -self._gain(name), bool(self.removed_by(self.agents[name])), tokens

        return min(names, key=standing, default=None)

    def finalist(self) -> str | None:
        """Dropping the user's rules always saves tokens, and the cases may not test them. So that must be asked for."""
        helpful = [name for name in self._eligible if self._helps(name, ORIGINAL)]
        if not self._session.choices.cut_cost:
            helpful = [name for name in helpful if self._gain(name) > 0 or not self.removed_by(self.agents[name])]
        return self._best_of(helpful)

    def best_guess(self) -> str | None:
        """For a tuning that cannot prove anything: the finalist, or else one that was not seen to do worse."""
        if finalist := self.finalist():
            return finalist
        if self.draft and self.draft[0] not in self.tallies and not self.quoted_case(self.draft[1]):
            self.agents.setdefault(*self.draft)
            return self.draft[0]
        level = [name for name in self._eligible if self._gain(name) == 0 and self.label(name) != ORIGINAL]
        return next((name for name in level if not self.removed_by(self.agents[name])), None)
