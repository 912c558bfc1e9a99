"""A repository, with how its tests are run and what they do at HEAD."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from stagebench.cases.material import Tree
from stagebench.cases.secrets import redacted
from stagebench.configuration.environment import Environment, secret_values
from stagebench.configuration.suite import Suite
from stagebench.counts import counted
from stagebench.errors import TestsDoNotRun, UserError
from stagebench.judging.project_tests import SuiteRun
from stagebench.languages import LANGUAGES
from stagebench.languages.inline_tests import INLINE, split_tests
from stagebench.languages.projects import Project, advice, detect
from stagebench.mining.change import is_test, read_files
from stagebench.mining.command import TestCommand, parse_command
from stagebench.mining.environments import Environments, Prepared
from stagebench.mining.evidence import Tester, why_it_failed
from stagebench.mining.git import NoCase, Repository, TreeEntry
from stagebench.mining.writer import slug
from stagebench.sandbox.protocol import Sandbox
from stagebench.sandbox.services import service_packages
from stagebench.sandbox.system_packages import with_system_packages

_MOST_LISTED = 30


@dataclass(frozen=True)
class SourceOptions:
    test: str | None = None
    environment: Environment | None = None
    prompt_tokens: int = 24_000


@dataclass
class Source:
    repository: Repository
    suite: Suite
    options: SourceOptions
    say: Callable[[str], None]
    stop: threading.Event = field(default_factory=threading.Event)
    command: TestCommand = field(init=False)
    environments: Environments = field(init=False)
    _head_run: tuple[bool, SuiteRun] | None = None
    _split: dict[str, tuple[TreeEntry, TreeEntry | None]] = field(default_factory=dict)

    @cached_property
    def name(self) -> str:
        path = self.repository.path.resolve()
        return slug((path.parent if path.name == ".git" else path).name.removesuffix(".git"))[:40].rstrip("-")

    def open(self, sandbox: Sandbox, default_test: str | None = None) -> None:
        """Works out the commands, says what they are, and builds the environment of HEAD."""
        try:
            files, left_out = read_files(self.repository, self.repository.tree("HEAD"))
        except NoCase as error:
            raise UserError(f"{self.repository.path} cannot be used: {error}") from None
        try:
            project = self._detect(files)
        except UserError:
            if default_test is None or self.options.test:
                raise
            self.options = replace(self.options, test=default_test)
            project = self._detect(files)
        self.command = parse_command(self.options.test or (project.test if project else ""))
        self.say(
            "\n  ".join([f"Tests: {self.options.test or (project and project.test)}", f"judged with {self.command}"])
        )
        for reason in project.reasons if project and not self._own_setup else ():
            self.say(f"  {reason}")
        for path, reason in sorted(left_out.items())[:_MOST_LISTED]:
            hint = ". If the tests need its values, give it as --env-file" if path.endswith(".env") else ""
            self.say(f"Left out of every case: {path if path.isprintable() else ascii(path)} ({reason}){hint}")
        if len(left_out) > _MOST_LISTED:
            self.say(f"Left out too: {len(left_out) - _MOST_LISTED} more")
        options = self.options.environment
        if self.command.variables:
            given = options.model_dump(exclude_defaults=True) if options else {}
            options = Environment(**{**given, "env": {**self.command.variables, **given.get("env", {})}})
        self.environments = Environments(self.suite, self.name, sandbox, options, self.say)
        self.environments.at_head(project, files)

    @property
    def _own_setup(self) -> bool:
        return bool(self.options.environment and (self.options.environment.setup or self.options.environment.image))

    def _detect(self, files: Tree) -> Project | None:
        if self.options.test is None:
            return detect(files)
        command = parse_command(self.options.test)
        return detect(files, command.folder, command.language) if command.language else None

    def entries(self, commit: str) -> dict[str, TreeEntry]:
        """A commit's tree, with Rust's inline tests moved into files of their own."""
        entries = self.repository.tree(commit)
        rust = {p: e for p, e in entries.items() if p.endswith(".rs") and not (e.special or is_test(p))}
        if self.command.function != "cargo_all":
            return entries
        blobs = self.repository.read(entry.blob for entry in rust.values())
        for path, entry in rust.items():
            if entry.blob not in self._split:
                code, tests = split_tests(path, blobs[entry.blob])
                self._split[entry.blob] = self.repository.keep(code), self.repository.keep(tests) if tests else None
            entries[path], inline = self._split[entry.blob]
            entries |= {f"{path}{INLINE}": inline} if inline else {}
        return entries

    @cached_property
    def head(self) -> Tree:
        return read_files(self.repository, self.entries("HEAD"))[0]

    def tester(self, prepared: Prepared) -> Tester:
        before = prepared.project.before if prepared.project and not self._own_setup else None
        return Tester(prepared.sandbox, self.command.runner, before, self.stop)

    def hide_secrets(self, text: str) -> str:
        return redacted(text, secret_values(self.environments.head.environment))

    def _with_coverage_tools(self) -> Sandbox:
        """They are for this one run, and are no part of any case's environment."""
        head, language = self.environments.head, LANGUAGES.get(self.command.language or "")
        if not (language and language.coverage_packages) or (head.environment and head.environment.image):
            return head.sandbox
        own = (
            [*head.environment.system_packages, *service_packages(head.environment.services)]
            if head.environment
            else []
        )
        return with_system_packages(head.sandbox, [*own, *language.coverage_packages.split()])

    def run_head(self, *, traced: bool = False) -> SuiteRun:
        """Raises TestsDoNotRun. Tests that fail are named, since the sandbox may be the cause."""
        if self._head_run and (self._head_run[0] or not traced):
            return self._head_run[1]
        self.say("Running the tests at HEAD")
        tester = self.tester(self.environments.head)
        if traced:
            tester = replace(tester, sandbox=self._with_coverage_tools(), runner=replace(tester.runner, traced=True))
        run = tester.run(self.head, seconds=3600)
        findings, failed = run.findings, run.findings.having("failed")
        reasons = {test: self.hide_secrets(why_it_failed(findings, test)) for test in failed}
        output = self.hide_secrets(run.shell.words)
        next_step = advice("\n".join([*reasons.values(), output]))
        if findings.fault or not run.passed or (next_step and len(failed) > len(run.passed)):
            cause = findings.fault[1] if findings.fault else f"{len(run.passed)} passed, and {len(failed)} failed"
            raise TestsDoNotRun(
                f"The tests do not run at HEAD: {cause}. Their last words:\n\n{output.strip()[-1500:]}\n\n"
                f"Next: {next_step or 'check the commands above. --test and --setup replace them'}"
            )
        self.say(f"At HEAD, {counted(len(run.passed), 'test')} passed in {run.shell.seconds_used:.0f} s")
        if failed:
            self.say(
                f"WARNING: {counted(len(failed), 'test')} failed in the sandbox, and will judge no model. If they pass "
                f"on your machine, the sandbox lacks something. {next_step or 'It has no network and no .git folder.'}"
            )
        for test, reason in reasons.items():
            self.say(f"  ignored {test}: {reason or 'it fails at HEAD':.200}")
        self._head_run = traced, run
        return run
