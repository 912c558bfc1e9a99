"""A case, with the pytest test that judges it."""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from stagebench.cases.case import Case
from stagebench.cases.lazy_tree import checksums
from stagebench.judging.baseline import ReferenceCheck
from stagebench.judging.fingerprint import Dependencies, code_behind, in_suite, own_code
from stagebench.records.base import digest

# Raised whenever a change to the judging code could change a verdict: rows judged before and after are not compared.
JUDGE_VERSION = 1


@dataclass(eq=False, repr=False)
class CaseTest:
    case: Case
    body: Callable[..., object]
    suite_root: Path
    fixtures: Sequence[Callable[..., object]] = ()
    parameters: Mapping[str, object] = field(default_factory=dict)

    # What its rounds have shown, in this process.
    stages: list[str] = field(default_factory=list)
    malformed: str | None = None
    skipped: str | None = None
    references: dict[int, ReferenceCheck] = field(default_factory=dict)
    """By data seed."""

    @property
    def own_fixtures(self) -> list[Callable[..., object]]:
        return [fixture for fixture in self.fixtures if in_suite(fixture, self.suite_root)]

    @cached_property
    def dependencies(self) -> Dependencies:
        roots = [self.body, *self.own_fixtures, *filter(None, [self.case.marker.episode])]
        return Dependencies(roots, self.parameters, self.suite_root, self.case.folder)

    @cached_property
    def asserts(self) -> bool:
        """Whether the body itself has an assert. Its asserts together are one stage, which is listed last."""
        return any(isinstance(node, ast.Assert) for node in ast.walk(own_code(self.body)))

    @cached_property
    def digests(self) -> tuple[str, str]:
        """As the first release made it, and whole. They are equal unless the first release's missed something."""
        case, marker = self.case, self.case.marker
        limits = marker.limits.model_dump(exclude_defaults=True)
        around = [case.environment.described(), dict(case.environment_files)] if case.environment else []
        code = code_behind(self.body, *filter(None, [marker.episode]))
        allowed = marker.model_dump(include={"removes", "protect"}, exclude_defaults=True)
        first = digest(JUDGE_VERSION, code, checksums(case.start), checksums(case.hidden), limits, allowed, *around)
        more = sorted(self.dependencies.found - set(code))
        return first, digest(first, more) if more else first

    @property
    def judge_digest(self) -> str:
        return self.digests[1]
