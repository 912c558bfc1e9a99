"""Planting an invented probe as a real fault."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass

from stagebench.cases.material import Tree, encode_tree
from stagebench.cases.scaffold import create_suite
from stagebench.configuration.suite import Suite
from stagebench.mining.change import Change, is_test
from stagebench.mining.command import TestCommand
from stagebench.mining.evidence import LIMITS, Tester, gather
from stagebench.mining.git import NoCase
from stagebench.mining.writer import CaseWriter, NewCase
from stagebench.sandbox.protocol import Sandbox
from stagebench.tuning.files import copy_whole
from stagebench.tuning.session import Session

FAMILY = "planted"


@dataclass(frozen=True)
class Planter:
    """Makes a probe an ordinary case, in a suite inside the tuning's folder, if the repository's own tests catch it."""

    session: Session
    command: TestCommand
    sandbox: Sandbox
    environment: str | None
    tree: Tree

    @property
    def suite(self) -> Suite:
        return Suite(self.session.folder.path / FAMILY)

    def plant(self, name: str, report: str, file: str, faulty: str, source: Mapping[str, str]) -> None:
        """Raises NoCase if no test catches it."""
        writer = CaseWriter(create_suite(self.suite.root))
        if writer.has(name, FAMILY):
            return
        if self.environment:
            copy_whole(self.session.setup.suite.environments, self.suite.environments)
        start = {**self.tree, **encode_tree({**source, file: faulty})}
        tests = {path: data for path, data in start.items() if is_test(path)}
        if not tests:
            raise NoCase("the repository has no test")
        change = Change(start, tests, encode_tree({file: source[file]}), [])
        ignored = gather(Tester(self.sandbox, self.command.runner), change).ignored
        marker = {"environment": self.environment, "limits": LIMITS.model_dump(exclude_defaults=True), "omit": ["*"]}
        origin = "A fault that a model proposed as a probe."
        shutil.rmtree(self.suite.repos / name, ignore_errors=True)
        writer.write(
            NewCase(name, FAMILY, origin, report, start, tests, change.reference, self.command, marker, ignored)
        )
