"""A case with its material, checked once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from stagebench.cases.episode import Episode, argument_models
from stagebench.cases.file_store import LISTING, listed_files
from stagebench.cases.lazy_tree import LazyTree, StoredFile
from stagebench.cases.marker import CaseMarker, check_path
from stagebench.cases.material import (
    Tree,
    as_text,
    encode_tree,
    matching,
    open_tree,
    read_tree,
    shared_tree,
    with_changes,
)
from stagebench.configuration.environment import Environment, load_environment
from stagebench.configuration.families import Family, family_of
from stagebench.configuration.files import read_text
from stagebench.configuration.suite import Suite
from stagebench.counts import counted
from stagebench.deliveries.formats import FORMATS, DeliveryFormat
from stagebench.errors import UserError

REFERENCE = "reference"
_STEP_BREAK = re.compile(r"^---+[ \t]*$", re.MULTILINE)
Answer = Mapping[str, str]
"""Files by path, or replies by turn."""


@dataclass(frozen=True)
class Case:
    marker: CaseMarker
    folder: Path
    task: str
    start: Tree
    hidden: Tree
    references: Mapping[str, Answer]
    """The reference first, then any other right answers."""
    mutants: Mapping[str, Answer]
    """Each one whole: already laid over the reference. An episode's are only named here."""
    seed: int = 1
    environment: Environment | None = None
    environment_files: Tree = field(default_factory=dict)

    @property
    def tasks(self) -> list[str]:
        """One for each step of a chain."""
        return [task.strip() for task in _STEP_BREAK.split(self.task)] if self.marker.steps > 1 else [self.task]

    def step(self, number: int, so_far: Answer) -> "Case":
        """One step of a chain, as a case of its own that starts from the files `so_far`."""
        *earlier, task = self.tasks[:number]
        if earlier:
            task += "\n\n# Earlier requests, which still hold\n\n" + "\n\n".join(earlier)
        marker = self.marker.model_copy(update={"steps": 1})
        return replace(self, marker=marker, task=task, start={**self.start, **encode_tree(so_far)})

    @property
    def kind(self) -> str:
        return "files" if self.files else "episode" if self.marker.episode else "conversation"

    @property
    def repository(self) -> bool:
        return self.kind == "files" and self.family.repository

    def episode(self) -> Episode:
        assert self.marker.episode
        return self.marker.episode(self.seed)

    @property
    def id(self) -> str:
        return self.marker.id

    @property
    def source(self) -> str | None:
        """The repository that it was mined or generated from, which begins its id or the name of its tree."""
        name = self.marker.tree or (self.id if self.marker.position is not None else "")
        return name.rpartition("-")[0] or None

    @property
    def files(self) -> list[str]:
        return self.marker.files

    @property
    def family(self) -> Family:
        return family_of(self.marker.family, self.marker.series)

    @property
    def format(self) -> DeliveryFormat:
        return FORMATS[self.marker.format]

    @property
    def requested(self) -> dict[str, str]:
        """The files to deliver, as they are at the start."""
        return {path: as_text(self.start.get(path, b"")) or "" for path in self.files}

    @property
    def untouched(self) -> Answer:
        files = self.requested
        return {
            key: files[key.partition("/")[2] if self.marker.steps > 1 else key] for key in _answer_paths(self.marker)
        }

    def omits(self, path: str) -> bool:
        return (
            path not in self.files
            and path not in self.marker.show
            and any(fnmatchcase(path, pattern) for pattern in self.marker.omit)
        )


def _answer_paths(marker: CaseMarker) -> list[str]:
    """A chain's answers hold the files after each step, under the step's number."""
    return (
        [f"{n}/{path}" for n in range(1, marker.steps + 1) for path in marker.files]
        if marker.steps > 1
        else marker.files
    )


def named_environment(suite: Suite, name: str) -> tuple[Environment, Tree]:
    """With the files that its set-up command works among."""
    path = suite.environments / f"{name}.toml"
    return _environment(path, path.stat().st_mtime_ns if path.exists() else None)


@cache
def _environment(path: Path, modified: int | None) -> tuple[Environment, Tree]:
    return load_environment(path), read_tree(path.with_suffix(""))


def load_case(marker: CaseMarker, suite: Suite) -> Case:
    folder = suite.repos / marker.id
    if marker.episode:
        return _load_episode(marker, folder)
    if marker.turns:
        return _load_conversation(marker, folder)
    shared = _from_tree(marker, suite.trees / marker.tree) if marker.tree else {}
    listed = listed_files(suite.file_store, folder)
    if listed and (shared or marker.start is not None):
        raise UserError(f"its start is given both by its marker and in {folder / LISTING}; keep one")
    case = _load_files(marker, folder, shared, listed)
    if marker.environment:
        environment, files = named_environment(suite, marker.environment)
        return replace(case, environment=environment, environment_files=files)
    return case


def _from_tree(marker: CaseMarker, folder: Path) -> dict[str, Tree]:
    tree = shared_tree(folder)
    if absent := [path for path in (*marker.files, *marker.changes) if path not in tree]:
        raise UserError(f"{folder} has no file {absent[0]}")
    hidden = {path: tree.files[path] for path in matching(marker.hide, tree)}
    start = {path: file for path, file in tree.files.items() if path not in hidden}
    start |= {path: with_changes(tree[path], changes) for path, changes in marker.changes.items()}
    return {"start": LazyTree(start), "hidden": LazyTree(hidden), REFERENCE: {p: tree[p] for p in marker.files}}


def _load_episode(marker: CaseMarker, folder: Path) -> Case:
    assert marker.episode
    try:
        episode = marker.episode(1)
        argument_models(marker.episode)
        for path in episode.start():
            check_path(path)
        return Case(marker, folder, episode.task(), {}, {}, {REFERENCE: {}}, {name: {} for name in episode.mutants()})
    except Exception as error:
        raise UserError(f"its episode cannot be set up: {type(error).__name__}: {error}") from None


def _load_conversation(marker: CaseMarker, folder: Path) -> Case:
    if not isinstance(marker.reference, list) or len(marker.reference) != len(marker.turns):
        raise UserError(
            f"its reference must be a list of {counted(len(marker.turns), 'reply', 'replies')}, one for each turn"
        )
    reference = {str(turn): reply for turn, reply in enumerate(marker.reference, start=1)}

    def laid(name: str, replies: Mapping[Any, str]) -> Answer:
        if not replies or not all(str(turn) in reference for turn in replies):
            raise UserError(f"{name} must give replies by turn, from 1 to {len(reference)}")
        return reference | {str(turn): reply for turn, reply in replies.items()}

    references = {f"{REFERENCE}-{name}": laid(name, replies) for name, replies in marker.alternatives.items()}
    mutants = {name: laid(name, replies) for name, replies in marker.mutants.items()}
    return Case(marker, folder, marker.turns[0], {}, {}, {REFERENCE: reference, **references}, mutants)


def _inline(files: Any) -> Tree:
    if not isinstance(files, dict) or not all(isinstance(path, str) for path in files):
        raise UserError("its answers must be tables of paths and their contents")
    return encode_tree(files)


def _load_files(marker: CaseMarker, folder: Path, shared: Mapping[str, Tree], listed: Mapping[str, StoredFile]) -> Case:
    def tree(name: str, inline: object) -> Tree:
        if name in shared:
            if inline is not None or (folder / name).exists():
                raise UserError(f"its {name} comes from its tree, so it cannot have one of its own")
            return shared[name]
        if inline is not None and (folder / name).exists():
            raise UserError(f"{name} is given both in the marker and in {folder}; keep one")
        return open_tree(folder / name) if inline is None else _inline(inline)

    if marker.task is None and not folder.is_dir():
        raise UserError(f"there is no folder {folder}, and the marker gives no task")
    task = (read_text(folder / "task.md") if marker.task is None else marker.task).strip()
    if not task:
        raise UserError("its task is empty")

    trees = {REFERENCE: tree(REFERENCE, marker.reference)}
    trees |= {other.name: read_tree(other) for other in sorted(folder.glob(f"{REFERENCE}-*"))}
    trees |= {
        f"{REFERENCE}-{name}": {**trees[REFERENCE], **_inline(files)} for name, files in marker.alternatives.items()
    }
    references = {name: _solution(name, files, _answer_paths(marker), whole=True) for name, files in trees.items()}

    changes = {path.name: read_tree(path) for path in sorted(folder.glob("mutants/*")) if path.is_dir()}
    changes |= {name: _inline(files) for name, files in marker.mutants.items()}
    mutants = {
        name: {**references[REFERENCE], **_solution(f"the mutant {name}", files, _answer_paths(marker), whole=False)}
        for name, files in changes.items()
    }
    if listed:
        start: Tree = LazyTree(dict(sorted({**listed, **open_tree(folder / "start").files}.items())))
    else:
        start = tree("start", marker.start)
    case = Case(marker, folder, task, start, tree("hidden", marker.hidden), references, mutants)
    _check_layout(case)
    return case


def _solution(name: str, tree: Tree, requested: list[str], *, whole: bool) -> Answer:
    if extra := [path for path in tree if path not in requested]:
        raise UserError(f"{name} holds {extra[0]}, which is not among the requested files")
    if whole and (missing := [path for path in requested if path not in tree]):
        raise UserError(f"{name} lacks the requested file {missing[0]}")
    if not tree:
        raise UserError(f"{name} holds no file")
    texts = {}
    for path, content in tree.items():
        if (text := as_text(content)) is None:
            raise UserError(f"{path} in {name} is not UTF-8 text, so no model could deliver it")
        texts[path] = text
    return texts


def _check_layout(case: Case) -> None:
    if len(case.tasks) != case.marker.steps or not all(case.tasks):
        raise UserError(
            f"its task must have {counted(case.marker.steps, 'part')}, with a line of three dashes between them"
        )
    for path in case.files:
        if path in case.hidden:
            raise UserError(f"{path} is both requested and hidden, so the delivery would never be judged")
        if as_text(case.start.get(path, b"")) is None:
            raise UserError(f"the requested file {path} is not UTF-8 text in start")
    for pattern in case.marker.omit:
        if not any(fnmatchcase(path, pattern) for path in case.start):
            raise UserError(f'omit has "{pattern}", which matches no file in start')
