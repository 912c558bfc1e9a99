"""Where things lie inside a run folder."""

import re
from typing import Protocol

from stagebench.records.base import digest
from stagebench.records.result import Trial

MANIFEST = "run.json"
PYTEST_REPORT = "report.json"
RECORD = "record.json"
REPORTS = ("report.html", "report.md", "results.json", "attempts.csv")
COMBINED = "combined"
"""Holds the reports on several runs, in the first of them."""


class RunStore(Protocol):
    """A run's files by relative path. A worker on another machine reaches them through the controller."""

    def read(self, path: str) -> str | None: ...

    def write(self, path: str, text: str, durable: bool = False) -> None: ...


def folder_name(name: str) -> str:
    """Safe on any file system, those that ignore case included, and different for different names."""
    if re.fullmatch(r"[a-z0-9]([a-z0-9._-]{0,78}[a-z0-9])?", name):
        return name
    return f"{re.sub(r'[^a-z0-9]+', '-', name.lower()).strip('-')[:60]}+{digest(name)[:10]}"


def trial_folder(trial: Trial) -> str:
    kind = "-".join(filter(None, [trial.probe or trial.mode, trial.probe_setting, str(trial.repetition)]))
    return f"trials/{folder_name(trial.model)}/{folder_name(trial.case)}/{folder_name(kind)}"


def attempt_folder(trial: Trial, number: int) -> str:
    return f"{trial_folder(trial)}/attempt-{number}"


def server_log(model: str) -> str:
    return f"servers/{folder_name(model)}.log"
