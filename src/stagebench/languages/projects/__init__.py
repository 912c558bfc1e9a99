"""Works out from a commit's manifests how to install its dependencies and run its tests. It runs nothing."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping
from typing import Protocol

from stagebench.errors import UserError, suggest
from stagebench.languages.projects import go, javascript, python, ruby, rust
from stagebench.languages.projects.advice import advice
from stagebench.languages.projects.folder import BrokenManifest, Folder
from stagebench.languages.projects.project import Project
from stagebench.languages.projects.python import as_of

__all__ = ["Project", "advice", "as_of", "detect"]


class Detector(Protocol):
    """What the module of each language has."""

    MANIFESTS: tuple[str, ...]

    def is_test(self, top: Folder, path: str) -> bool: ...

    def is_project(self, folder: Folder) -> bool:
        """Asked of folders that hold a manifest, which may only configure a linter or list a workspace."""

    def describe(self, folder: Folder) -> Project: ...


_DETECTORS: dict[str, Detector] = {
    "python": python,
    "rust": rust,
    "go": go,
    "javascript": javascript,
    "typescript": javascript,
    "ruby": ruby,
}
_FOREIGN = re.compile(r"(^|/)(node_modules|vendor|third_party|site-packages|testdata|fixtures|examples?|\.[^/]+)/")


def detect(tree: Mapping[str, bytes], folder: str | None = None, language: str | None = None) -> Project:
    """Of several projects, the one with the most test files.

    `folder` and `language` together come from a known test command, so the project need show no test and no runner.
    """
    if language is not None and language not in _DETECTORS:
        raise UserError(f'there is no language "{language}"; {suggest(language, _DETECTORS)}')
    top = Folder(tree, posixpath.normpath(folder or "."))
    if not top.names:
        raise UserError(f"the commit has no files in {top.path}. Check the folder in --test, and commit your code")
    if folder is not None and language is not None:
        return _DETECTORS[language].describe(top)
    counts: Counter[tuple[str, str]] = Counter()
    for name in [language] if language else [name for name in _DETECTORS if name != "typescript"]:
        homes = _homes_of_tests(top, _DETECTORS[name])
        counts.update((name, top.path if folder else home) for home in homes)
    refusals = []
    for (name, home), _ in counts.most_common():
        try:
            return _with_runner(_DETECTORS[name].describe(Folder(tree, home)))
        except BrokenManifest:
            raise
        except UserError as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    if language:
        return _with_runner(_DETECTORS[language].describe(top))
    raise UserError(
        "found no test files in Python, Rust, Go, JavaScript, TypeScript or Ruby. Commit the tests, or give the "
        "command that runs them with --test; any command will do that writes JUnit XML to {junit}"
    )


def _with_runner(project: Project) -> Project:
    if not project.test:
        raise UserError(
            f"the JavaScript tests in {project.folder} use none of jest, vitest, mocha and `node --test`. Give --test "
            "a command that writes JUnit XML to {junit}, and --setup one that installs into /env/node_modules"
        )
    return project


def _homes_of_tests(top: Folder, detector: Detector) -> list[str]:
    """For each test file, the outermost project that holds it."""
    names = [name for name in top.names if not _FOREIGN.search(name)]
    marked = {posixpath.dirname(name) for name in names if posixpath.basename(name) in detector.MANIFESTS}
    tests = [name for name in names if detector.is_test(top, name)]
    homes = []
    for home in sorted(marked, key=lambda home: (len(home), home)):
        inside = {name for name in tests if not home or name.startswith(f"{home}/")}
        if inside and detector.is_project(top / home):
            homes += [top.locate(home)] * len(inside)
            tests = [name for name in tests if name not in inside]
    return homes + [top.path] * len(tests)
