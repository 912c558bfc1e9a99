"""What the reporters for pytest, unittest and Django share: the token, the plan, the import path and the report.

Like them, it runs under the project's own Python, which may be as old as 3.8.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stagebench.judging.runners.reporters.call_tracer import CallTracer
else:
    from call_tracer import CallTracer

CASE = "/case"
MESSAGE_CHARACTERS = 600
_LIBRARY = os.path.dirname(os.__file__)
STANDARD_LIBRARY = [_LIBRARY, os.path.join(_LIBRARY, "lib-dynload")]


def from_root(path: object) -> str:
    return os.path.relpath(str(path), CASE)


def words_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "(the exception cannot be printed)"


def source_folders() -> list[str]:
    return [os.path.abspath(folder) for folder in (".", "src") if os.path.isdir(folder)]


def share_with_children(folders: Iterable[str]) -> None:
    """Puts folders on the import path of child processes, but none that would hide a part of Python itself."""

    def hides_library(folder: str) -> bool:
        names = {name[:-3] if name.endswith(".py") else name for name in os.listdir(folder)} - {"test", "__pycache__"}
        clashes = (name for name in names if name.isidentifier() and PathFinder.find_spec(name, STANDARD_LIBRARY))
        return any(getattr(PathFinder.find_spec(name, [folder]), "has_location", False) for name in clashes)

    safe = [folder for folder in folders if os.path.isdir(folder) and not hides_library(folder)]
    if entries := [*safe, *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]:
        os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(entries))


class JudgedRun:
    """Made before any of the project's code is loaded, since it takes the token."""

    def __init__(self, token_file: str, report_file: str) -> None:
        with open(token_file) as stream:
            self._token = stream.read()
        os.unlink(token_file)
        self.private = os.path.dirname(token_file)
        plan = {}
        if os.path.exists(plan_file := os.path.join(self.private, "plan.json")):
            with open(plan_file) as stream:
                plan = json.load(stream)
            os.unlink(plan_file)
        self.only: frozenset[str] = frozenset(plan.get("only", ()))
        self.traced = bool(plan.get("trace"))
        self.tracer = CallTracer(CASE)
        self.files: dict[str, str] = {}
        self.can_fail = True
        self._tests: list[tuple[str, str, str, str]] = []
        self.take_over(report_file)

    def take_over(self, report_file: str) -> None:
        """Only this process will report, and none that it forks."""
        self._process, self._report_file = os.getpid(), report_file

    def wants(self, test: str, file: str) -> bool:
        """Whether the plan names the test, its bare name, its class or its file."""
        if not self.only or test in self.only or file in self.only:
            return True
        home, _, name = test.partition("::")
        parts = [home, *name.partition("[")[0].split("::")]
        return any("::".join(parts[: end + 1]) in self.only for end in range(len(parts)))

    def add(self, test: str, outcome: str, error: str = "", message: str = "") -> None:
        # An object's address differs in each run, and says nothing.
        message = re.sub(r" at 0x[0-9a-f]{6,}", "", message[: 4 * MESSAGE_CHARACTERS]).strip()
        self._tests.append((test, outcome, error, message[:MESSAGE_CHARACTERS]))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A run that ends in an exception, as when the code exits, leaves no report."""
        if self.traced:
            self.tracer.start()
        yield
        if os.getpid() != self._process:
            return
        reached = self.tracer.finish()
        report = {"token": self._token, "tests": self._tests, "can_fail": self.can_fail, "files": self.files}
        with open(self._report_file, "w") as stream:
            stream.write(json.dumps({**report, "reached": reached}, separators=(",", ":")))


def use_folders(folders: list[str]) -> None:
    sys.path[:0] = folders
    share_with_children(folders)
