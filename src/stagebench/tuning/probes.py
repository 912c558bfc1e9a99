"""Bug-fix probes: a repository's generated `repair` cases, or else ones that the model invents from its source."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from pydantic import BaseModel, Field

from stagebench.cases.prompt import render
from stagebench.configuration.suite import Suite
from stagebench.counts import counted
from stagebench.mining.change import is_test
from stagebench.mining.git import NoCase
from stagebench.solvers.protocol import AttemptContext
from stagebench.solvers.structured import Undecodable
from stagebench.trials.jobs import Job, Material
from stagebench.trials.pytest_run import run_job
from stagebench.tuning.asking import ask_for, demanding
from stagebench.tuning.leaks import MASK, HeldOutAnswers
from stagebench.tuning.measuring import files_to_collect
from stagebench.tuning.planting import Planter
from stagebench.tuning.session import Session

SOURCE_CHARACTERS = 24_000
_FILES_PER_ROUND, _LISTED_FILES = 10, 100
_CHARACTERS_PER_TOKEN, _TOKENS_BESIDE_A_PROBE = 3.5, 1500


@dataclass(frozen=True)
class JudgedBy:
    """The case whose tests judge an attempt."""

    suite: Suite
    case: str
    files: Sequence[str] = ()


@dataclass(frozen=True)
class Probe:
    name: str
    report: str
    expected: Sequence[str]
    prepare: Callable[[], tuple[str, JudgedBy | None]]
    """Gives the task, with its code and the request for a change. Raises NoCase."""


class ProbeSource(Protocol):
    def probes(self, round: int, context: AttemptContext) -> list[Probe]:
        """Raises Undecodable if there are none."""


@dataclass
class RepairProbes:
    """Each round takes the next ones. They come round again only when all have been used."""

    session: Session
    cases: list[Material]
    otherwise: ProbeSource
    _prompts: dict[str, str] = field(default_factory=dict)

    def probes(self, round: int, context: AttemptContext) -> list[Probe]:
        chosen = list[Material]()
        while self.cases and len(chosen) < self.session.choices.probes:
            if self._fits(case := self.cases.pop(0)):
                chosen.append(case)
        self.cases += chosen
        if not chosen:
            self.session.note("no repair case fits the model's context, so the model invents its probes")
            return self.otherwise.probes(round, context)
        return [Probe(case.id, case.task, _expected(case), partial(self._task, case)) for case in chosen]

    def _task(self, case: Material) -> tuple[str, JudgedBy]:
        suite, files = self.session.setup.suite, files_to_collect([case])
        if case.id not in self._prompts:
            (self._prompts[case.id],) = run_job(suite, Job(name="prompt"), str, [f"--case={case.id}"], paths=files)
        return self._prompts[case.id], JudgedBy(suite, case.id, files)

    def _fits(self, case: Material) -> bool:
        context = self.session.setup.matrix.models[self.session.choices.model].context
        return not context or len(self._task(case)[0]) / _CHARACTERS_PER_TOKEN + _TOKENS_BESIDE_A_PROBE < context


def _expected(case: Material) -> list[str]:
    places = [f"`{name}` of {path}" for path, _, name in (function.partition("::") for function in case.functions)]
    return [
        f"The change is made where the fault is: in {' and '.join(places)}.",
        "The reported test passes, and so do the other tests that the fault broke.",
        "Every test that passed before still does.",
    ]


class Invention(BaseModel):
    report: str
    file: str
    correct_code: str = ""
    faulty_code: str = ""
    expected: list[str] = Field([], json_schema_extra={"minItems": 1, "maxItems": 3})


class Inventions(BaseModel):
    probes: list[Invention]


@dataclass
class InventedProbes:
    session: Session
    source: Mapping[str, str]
    paths: Sequence[str]
    """The files that may hold a probe, the most depended on first."""
    answers: HeldOutAnswers
    planter: Planter | None = None
    _reports: list[str] = field(default_factory=list)

    @property
    def _room(self) -> int:
        return self.session.room(self.session.choices.model, SOURCE_CHARACTERS)

    def probes(self, round: int, context: AttemptContext) -> list[Probe]:
        def any_usable(found: Inventions) -> None:
            if not self._usable(found.probes):
                raise Undecodable("no probe has a report and names one of the source files")

        if not self.paths:
            raise Undecodable("the repository has no source in a language that can be read")
        # Each round starts further down the list, so that the rounds together see more of the repository.
        count, turn = self.session.choices.probes, (round - 1) * _FILES_PER_ROUND % len(self.paths)
        chosen = [*self.paths[turn:], *self.paths[:turn]][:_FILES_PER_ROUND]
        files = {path: self.answers.masked(self.source[path][: self._room // len(chosen)]) for path in chosen}
        earlier = [report[:100] for report in self._reports[-2 * count :]]
        words = render("probes.md", "tuning", files=files, count=count, earlier=earlier, mask=MASK)
        schema = demanding(Inventions, count)
        schema["properties"]["probes"]["minItems"] = count
        schema["properties"]["probes"]["items"]["properties"]["file"]["enum"] = chosen
        found = self._usable(ask_for(Inventions, schema, context, words, self.session.note, any_usable).probes)[:count]
        if len(found) < count:
            self.session.note(f"round {round} has {counted(len(found), 'usable probe')}, not {count}")
        self._reports += [probe.report for probe in found]
        return [
            Probe(str(n), probe.report, self._expected(probe), partial(self._task, f"round-{round}-{n}", probe))
            for n, probe in enumerate(found, start=1)
        ]

    def _usable(self, probes: list[Invention]) -> list[Invention]:
        probes = [probe.model_copy(update={"file": probe.file.strip().removeprefix("./")}) for probe in probes]
        real = [probe for probe in probes if probe.file in self.source and not is_test(probe.file)]
        return list({" ".join(probe.report.lower().split()): probe for probe in real if probe.report.strip()}.values())

    def _faulty(self, probe: Invention) -> str | None:
        """Its file with the fault in it, if the probe says exactly where that goes."""
        text, correct, faulty = self.source[probe.file], probe.correct_code.strip(), probe.faulty_code.strip()
        return text.replace(correct, faulty) if correct and correct != faulty and text.count(correct) == 1 else None

    def _expected(self, probe: Invention) -> list[str]:
        fault = f", where `{probe.correct_code}` had become `{probe.faulty_code}`" if self._faulty(probe) else ""
        return [f"The change is made where the fault is: in {probe.file}{fault}.", *probe.expected]

    def _task(self, name: str, probe: Invention) -> tuple[str, JudgedBy | None]:
        faulty, judge = self._faulty(probe), None
        code = faulty or self.source[probe.file]
        if self.planter:
            if faulty is None:
                raise NoCase("its correct_code is not in the file exactly once, or is no different")
            if len(faulty) > self._room:
                raise NoCase("its file is too long for one reply")
            self.planter.plant(name, probe.report, probe.file, faulty, self.source)
            judge = JudgedBy(self.planter.suite, name)
        elif len(code) > self._room // 2:
            middle = self.source[probe.file].find(probe.correct_code.strip()) if faulty else 0
            start = code.rfind("\n", 0, max(middle - self._room // 4, 0)) + 1
            code = code[start : start + self._room // 2]
        paths = [path for path in self.source if path != probe.file][: min(_LISTED_FILES, self._room // 200)]
        task = render(
            "attempt.md", "tuning", report=probe.report, code={probe.file: code}, paths=paths, whole=bool(judge)
        )
        return task, judge
