"""Writing what was found as ordinary cases."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stagebench.cases.case import REFERENCE, Case
from stagebench.cases.file_store import drop_files, store_files
from stagebench.cases.marker import UNVERIFIED, CaseMarker
from stagebench.cases.material import Tree, as_text
from stagebench.cases.prompt import render
from stagebench.cases.scaffold import python_name
from stagebench.configuration.environment import Environment
from stagebench.configuration.files import write_atomically
from stagebench.configuration.suite import Suite
from stagebench.errors import UserError
from stagebench.mining.command import TestCommand

# A case's test file waits in its folder under this name, so that after a kill the folder is known to be ours.
# One move ends the case, and leaves nothing else behind.
_UNFINISHED = ".unfinished"
# In bytes. A tree this small is kept whole in its case.
_BLOCK, _MOST_UNSHARED = 4096, 64 * 1024
_UNVERIFIED_LINE = f"    defective={UNVERIFIED!r},\n"


@dataclass(frozen=True)
class NewStage:
    name: str
    options: Mapping[str, Any]


@dataclass(frozen=True)
class NewCase:
    id: str
    family: str
    origin: str
    task: str
    start: Tree
    hidden: Tree
    reference: Tree
    command: TestCommand
    marker: Mapping[str, Any] = field(default_factory=dict)
    ignore: Mapping[str, str] = field(default_factory=dict)
    """Each with the reason."""
    stages: Sequence[NewStage] = ()
    """Calls of judge.project_tests. With none, the case has one plain stage of hidden tests."""
    before: str | None = None

    def arguments(self) -> dict[str, Any]:
        """Of its marker."""
        given = {"family": self.family, "files": list(self.reference), **self.marker}
        return {name: value for name, value in given.items() if value}

    def loaded(self, environment: Environment | None) -> Case:
        """As it will be read back."""
        reference = {path: as_text(data) or "" for path, data in self.reference.items()}
        marker = CaseMarker(id=self.id, **self.arguments())
        material = self.task.strip(), dict(sorted(self.start.items())), self.hidden, {REFERENCE: reference}
        return Case(marker, Path(), *material, {}, environment=environment)


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:80] or "case"


class CaseWriter:
    def __init__(self, suite: Suite, *, share: bool = True) -> None:
        self._suite, self._sharing = suite, share

    def test_file(self, case: str, family: str) -> Path:
        return self._suite.bench_tests / family / f"{python_name(case)}.py"

    def has(self, case: str, family: str) -> bool:
        """A case that is there may have been edited, and is never written again."""
        return self.test_file(case, family).exists()

    def write(self, case: NewCase, *, verified: bool = False) -> None:
        folder = self._suite.repos / case.id
        draft = folder.with_name(f".{case.id}.part")
        if folder.exists() and not (folder / _UNFINISHED).exists():
            raise UserError(f"{folder} exists, and has no test file; move it away")
        _discard(folder)
        write_atomically(draft / "task.md", case.task)
        write_atomically(draft / _UNFINISHED, _test_source(case, verified))
        own = () if "tree" in case.marker else (("hidden", case.hidden), ("reference", case.reference))
        for name, tree in own:
            for path, data in tree.items():
                write_atomically(draft / name / path, data)
        shared = self._shared(case)
        for path in case.start.keys() - shared.keys():
            write_atomically(draft / "start" / path, case.start[path])
        if shared:
            store_files(self._suite.file_store, draft, shared)
        draft.rename(folder)
        (test_file := self.test_file(case.id, case.family)).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder / _UNFINISHED, test_file)

    def _shared(self, case: NewCase) -> Tree:
        """The start files that are stored once for the suite. Those to change stay with the case, to be read there."""
        others = {path: data for path, data in case.start.items() if path not in case.reference}
        on_disk = sum(max(len(data), _BLOCK) for data in others.values())
        return others if self._sharing and on_disk > _MOST_UNSHARED else {}

    def unverified(self, family: str) -> list[str]:
        """A case counts for nothing until it is settled, so an interrupted command leaves none that is unproved."""
        texts = (path.read_text(encoding="utf-8") for path in sorted((self._suite.bench_tests / family).glob("*.py")))
        return [re.findall(r"case\(\n +'(.*)',", text)[0] for text in texts if _UNVERIFIED_LINE in text]

    def settle(self, case: str, family: str, fault: str | None) -> None:
        path, line = self.test_file(case, family), f"    defective={fault!r},\n" if fault else ""
        write_atomically(path, path.read_text(encoding="utf-8").replace(_UNVERIFIED_LINE, line))

    def remove(self, case: str, family: str) -> None:
        (self._suite.repos / case / _UNFINISHED).touch()
        self.test_file(case, family).unlink()
        drop_files(self._suite.file_store, self._suite.repos / case)
        _discard(self._suite.repos / case)


def _test_source(case: NewCase, verified: bool) -> str:
    marker = case.arguments() | ({} if verified else {"defective": UNVERIFIED})
    shared = {"before": case.before} if case.before else {}
    stages = [(stage.name, {**stage.options, **shared}) for stage in case.stages]
    return render(
        "case.py.jinja",
        "mining",
        case=case,
        name=python_name(case.id),
        marker=marker,
        stages=[
            (name, {key: value for key, value in given.items() if value or key == "within"}) for name, given in stages
        ],
        literal=_literal,
    )


def _discard(folder: Path) -> None:
    """With its draft. It is renamed first, since half a folder without its mark would be taken for the user's."""
    shutil.rmtree(draft := folder.with_name(f".{folder.name}.part"), ignore_errors=True)
    if folder.exists():
        shutil.rmtree(folder.rename(draft))


def _literal(value: object, indent: int = 0) -> str:
    """Python source for a value, whatever text it holds."""
    if len(repr(value)) + indent <= 90 or not isinstance(value, list | dict):
        return repr(value)
    inner = indent + 4
    if isinstance(value, dict):
        opener, closer, items = "{", "}", [f"{key!r}: {_literal(item, inner)}" for key, item in value.items()]
    else:
        opener, closer, items = "[", "]", [_literal(item, inner) for item in value]
    return "".join([opener, "\n", *(f"{' ' * inner}{item},\n" for item in items), " " * indent, closer])
