"""The environments of a repository's cases: one for each distinct set of manifests. No file of one is overwritten."""

import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import tomli_w

from stagebench.cases.case import named_environment
from stagebench.cases.material import Tree
from stagebench.configuration.environment import Environment
from stagebench.configuration.files import read_text, write_atomically
from stagebench.configuration.suite import Suite
from stagebench.configuration.validation import parse
from stagebench.errors import UserError
from stagebench.languages.projects import Project, advice, as_of, detect
from stagebench.mining.change import is_manifest
from stagebench.records.base import digest
from stagebench.sandbox.layers import with_environment
from stagebench.sandbox.protocol import Sandbox

_HEADING = "# For the manifests {} and the options {}. You can edit this file: stagebench never overwrites it.\n"
_MARKS = re.compile(r"# For the manifests (\w+) and the options (\w+)")


@dataclass(frozen=True)
class Prepared:
    """An environment that has been built. It enters the suite with its first case."""

    name: str | None
    environment: Environment | None
    files: Tree
    sandbox: Sandbox
    project: Project | None
    heading: str = ""


class Environments:
    def __init__(
        self, suite: Suite, name: str, sandbox: Sandbox, options: Environment | None, say: Callable[[str], None]
    ) -> None:
        """`options` holds what the command line gave. It is laid over what is detected, at every commit."""
        self._suite, self._name, self._sandbox, self._say = suite, name, sandbox, say
        self._overrides: dict[str, Any] = options.model_dump(exclude_defaults=True) if options else {}
        self._options = digest(self._overrides)[:8] if options else "none"
        self._built: dict[str, Prepared | None] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._for_all = False

    def at_head(self, project: Project | None, tree: Tree) -> Prepared:
        """Raises UserError if it cannot be built."""
        if name := self._saved(project, or_unmarked=True):
            self.head = self._load(name, project)
            assert self.head.environment
            self._for_all = not _MARKS.search(read_text(self._path(name)))
            self._say(f"Using {self._path(name)} as it is")
            # What the user has changed in it holds for older commits too.
            detected = _settings(project)
            saved = self.head.environment.model_dump(exclude_defaults=True)
            self._overrides = {key: value for key, value in saved.items() if value != detected.get(key)}
            if not self._for_all and self._overrides.get("setup", "") in [one.setup for one in _alternatives(project)]:
                del self._overrides["setup"]
        else:
            self.head = self._build(project, tree, at_head=True)
        self._built[_manifests(project)] = self.head
        return self.head

    def at(self, tree: Tree, day: date | None = None) -> Prepared:
        """For an older commit, with no dependency newer than `day`. If that cannot be built, HEAD's stands in."""
        head = self.head.project
        if head is None or self._for_all or self._overrides.keys() & {"image", "setup"}:
            return self.head
        try:
            project = detect(tree, head.folder, head.language)
        except UserError:
            return self.head
        if head.test and not project.test:  # its own dependencies would lack the runner
            return self.head
        project = (day and as_of(project, day)) or project
        with self._locks[key := _manifests(project)]:
            if key not in self._built:
                try:
                    name = self._saved(project)
                    self._built[key] = self._load(name, project) if name else self._build(project, tree)
                except UserError as error:
                    self._say(
                        f"Warning: an older environment cannot be built, so that of HEAD stands in: {_end(error)}"
                    )
                    self._built[key] = None
        return self._built[key] or self.head

    def save(self, prepared: Prepared) -> None:
        if prepared.name is None or prepared.environment is None or self._path(prepared.name).exists():
            return
        for path, data in prepared.files.items():
            write_atomically(self._suite.environments / prepared.name / path, data)
        settings = prepared.environment.model_dump(exclude_defaults=True)
        if prepared.environment.env_file:
            settings["env_file"] = os.path.relpath(prepared.environment.env_file, self._suite.environments)
        write_atomically(self._path(prepared.name), prepared.heading + tomli_w.dumps(settings, multiline_strings=True))

    def _path(self, name: str) -> Path:
        return self._suite.environments / f"{name}.toml"

    def _saved(self, project: Project | None, *, or_unmarked: bool = False) -> str | None:
        """With no options, one that was written with any will do. A file with no marks is wholly the user's."""
        paths = [self._path(self._name), *sorted(self._suite.environments.glob(f"{self._name}-*.toml"))]
        for path in filter(Path.exists, paths):
            marks = _MARKS.search(read_text(path))
            if marks and marks[1] == _manifests(project) and self._options in ("none", marks[2]):
                return path.stem
            if not marks and or_unmarked and path == paths[0]:
                own = named_environment(self._suite, self._name)[0].model_dump()
                if all(own[key] == value for key, value in self._overrides.items()):
                    return self._name
        return None

    def _load(self, name: str, project: Project | None) -> Prepared:
        environment, files = named_environment(self._suite, name)
        return Prepared(name, environment, files, with_environment(self._sandbox, environment, files), project)

    def _build(self, project: Project | None, tree: Tree, *, at_head: bool = False) -> Prepared:
        name = self._name
        if not at_head or self._path(name).exists():
            name += f"-{digest(_manifests(project), self._options)[:6]}"
        if at_head and name != self._name:
            self._say(
                f"{self._path(self._name)} stays as it is. It is for other manifests or options, so {name} is new"
            )
        failure = None
        for settings, files, used in self._plans(project, tree):
            if not settings:
                return Prepared(None, None, {}, self._sandbox, project)
            if failure:
                self._say(f"Warning: {_end(failure)}\nTrying instead: {'; '.join(used.reasons[-1:]) if used else ''}")
            environment = parse(Environment, settings, "the environment")
            self._say(f"Preparing the environment {name}")
            try:
                sandbox = with_environment(self._sandbox, environment, files)
            except UserError as error:
                failure = failure or error
                continue
            heading = _HEADING.format(_manifests(project), self._options)
            return Prepared(name, environment, files, sandbox, project, heading)
        raise UserError(f"{failure}\n{advice(str(failure)) or 'Give a set-up command that works with --setup.'}")

    def _plans(self, project: Project | None, tree: Tree) -> Iterator[tuple[dict[str, Any], Tree, Project | None]]:
        own = self._overrides
        if "image" in own or "setup" in own or project is None:
            # The command sees no source, so that it cannot install a version that has the fixes in it.
            files = {path: data for path, data in tree.items() if is_manifest(path)}
            # One that writes into /env/python expects the judge's own Python, which looks there.
            bare = (
                None
                if "image" in own or "/env/python" in own.get("setup", "")
                else _without_dependencies(project, tree)
            )
            stubs = {path: b"" for path in tree if path.endswith(".rs")}  # cargo refuses a target that is missing
            settings = _merged(_settings(bare), own)
            if bare and bare.setup and "setup" in own:
                settings["setup"] = f"(\n{bare.setup.strip()}\n)\n{own['setup']}"
            yield settings, {**stubs, **(bare.files if bare else {}), **files}, bare
            return
        for one in _alternatives(project):
            yield _merged(_settings(one), own), one.files, one


def _settings(project: Project | None) -> dict[str, Any]:
    if project is None:
        return {}
    found = {"setup": project.setup, "python": project.python, "env": dict(project.env)}
    return {key: value for key, value in {**found, "system_packages": [*project.system_packages]}.items() if value}


def _merged(detected: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    both = {**detected, **own, "env": {**detected.get("env", {}), **own.get("env", {})}}
    both["system_packages"] = sorted({*detected.get("system_packages", []), *own.get("system_packages", [])})
    return {key: value for key, value in both.items() if value}


def _manifests(project: Project | None) -> str:
    return digest(_settings(project), dict(project.files) if project else {})[:8]


def _alternatives(project: Project | None) -> list[Project]:
    return [project, *filter(None, [project.fallback])] if project else []


def _without_dependencies(project: Project | None, tree: Tree) -> Project | None:
    """Python's virtual environment with the tree installed in it, for a set-up command of the user's to add to."""
    if project is None or project.language != "python":
        return None
    with suppress(UserError):
        return detect({path: data for path, data in tree.items() if not is_manifest(path)}, project.folder, "python")
    return None


def _end(error: Exception) -> str:
    return " ".join(str(error).split())[-400:]
