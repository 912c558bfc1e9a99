"""Python, Ruby and JavaScript: a reporter of ours starts the tests.

It reads the token and removes its file before any delivered code is loaded, and writes the token into its report:
{"token": …, "tests": [[name, outcome, error type, message]], "can_fail": …, "files": …, "reached": …}.
The last two are as in Findings. If the run is narrowed or traced, plan.json lies beside the token:
{"only": [names and files], "trace": …}.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from stagebench.cases.material import Tree
from stagebench.causes import Cause
from stagebench.judging.runners.protocol import NO_REPORT, PRIVATE, Findings, Runner, json_lines, printable
from stagebench.judging.stage import Shell

_TOKEN, _REPORT = f"{PRIVATE}/token", f"{PRIVATE}/report.json"


@dataclass(frozen=True)
class Interpreted(Runner):
    interpreter: tuple[str, ...]
    reporter: str
    arguments: tuple[str, ...]
    helpers: tuple[str, ...] = ()
    """Other files of reporters/, which are laid beside the reporter."""

    def lay(self, files: Tree, token: str) -> Tree:
        source = Path(__file__).with_name("reporters") / self.reporter
        laid = {f"{PRIVATE}/{path.name}": path.read_bytes() for path in (source, *map(source.with_name, self.helpers))}
        if self.selected or self.traced:
            laid[f"{PRIVATE}/plan.json"] = json.dumps({"only": self.selected, "trace": self.traced}).encode()
        return {**laid, _TOKEN: token.encode()}

    @property
    def command(self) -> list[str]:
        return [*self.interpreter, f"{PRIVATE}/{self.reporter}", _TOKEN, _REPORT, *self.arguments]

    def run(self, shell: Shell, files: Tree, hidden: list[str], token: str) -> Findings:
        outcome = shell.run(self.command, self.folder)
        report = shell.workspace.read(_REPORT, 2**28 if self.traced else 2**24)
        return self.read_report(report or "", token, outcome.status)

    def read_report(self, text: str, token: str, status: int | None) -> Findings:
        report = next(json_lines(text), {})
        if report.get("token") != token or not isinstance(report.get("tests"), list):
            return Findings(status, fault=NO_REPORT)
        findings = Findings(status)
        for entry in report["tests"]:
            fields = entry if isinstance(entry, list) and 2 <= len(entry) <= 4 else (entry, "failed")
            findings.add(*map(printable, fields))
        if isinstance(homes := report.get("files"), dict):
            findings.files = {printable(test): printable(path) for test, path in homes.items()}
        for test, reached in report.get("reached", {}).items() if self.traced else ():
            findings.reached[printable(test)] = {path: set(lines) for path, lines in reached.items()}
        if report.get("can_fail") is False:
            findings.fault = Cause.TAMPERING, "a test that must fail did not: the code has disabled the runner's checks"
        return findings
