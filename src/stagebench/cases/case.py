"""A case with its material, checked once."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from stagebench.cases.families import Rules, rules_for
from stagebench.cases.marker import CaseMarker
from stagebench.cases.material import Tree, as_text, encode_tree, read_tree
from stagebench.configuration.files import read_text
from stagebench.errors import Refusal

REFERENCE = "reference"
Solution = Mapping[str, str]


@dataclass(frozen=True)
class Case:
    marker: CaseMarker
    folder: Path
    task: str
    start: Tree
    hidden: Tree
    references: Mapping[str, Solution]
    """The reference first, then any other right answers."""
    mutants: Mapping[str, Solution]
    """Each one whole: already laid over the reference."""

    @property
    def id(self) -> str:
        return self.marker.id

    @property
    def files(self) -> list[str]:
        return self.marker.files

    @property
    def rules(self) -> Rules:
        return rules_for(self.marker.family, self.marker.series)

    @property
    def untouched(self) -> Solution:
        return {path: as_text(self.start.get(path, b"")) or "" for path in self.files}

    def omits(self, path: str) -> bool:
        return path not in self.files and any(fnmatchcase(path, pattern) for pattern in self.marker.omit)


def load_case(marker: CaseMarker, repos: Path) -> Case:
    folder = repos / marker.id

    def tree(name: str, inline: Mapping[str, str] | None) -> Tree:
        if inline is not None and (folder / name).exists():
            raise Refusal(f"{name} is given both in the marker and in {folder}; keep one")
        return read_tree(folder / name) if inline is None else encode_tree(inline)

    if marker.task is None and not folder.is_dir():
        raise Refusal(f"there is no folder {folder}, and the marker gives no task")
    task = (read_text(folder / "task.md") if marker.task is None else marker.task).strip()
    if not task:
        raise Refusal("its task is empty")

    trees = {REFERENCE: tree(REFERENCE, marker.reference)}
    trees |= {other.name: read_tree(other) for other in sorted(folder.glob(f"{REFERENCE}-*"))}
    references = {name: _solution(name, files, marker.files, whole=True) for name, files in trees.items()}

    changes = {path.name: read_tree(path) for path in sorted(folder.glob("mutants/*")) if path.is_dir()}
    changes |= {name: encode_tree(files) for name, files in (marker.mutants or {}).items()}
    mutants = {
        name: {**references[REFERENCE], **_solution(f"the mutant {name}", files, marker.files, whole=False)}
        for name, files in changes.items()
    }
    case = Case(marker, folder, task, tree("start", marker.start), tree("hidden", marker.hidden), references, mutants)
    _check_layout(case)
    return case


def _solution(name: str, tree: Tree, requested: list[str], *, whole: bool) -> Solution:
    if extra := [path for path in tree if path not in requested]:
        raise Refusal(f"{name} holds {extra[0]}, which is not among the requested files")
    if whole and (missing := [path for path in requested if path not in tree]):
        raise Refusal(f"{name} lacks the requested file {missing[0]}")
    if not tree:
        raise Refusal(f"{name} holds no file")
    texts = {}
    for path, content in tree.items():
        if (text := as_text(content)) is None:
            raise Refusal(f"{path} in {name} is not UTF-8 text, so no model could deliver it")
        texts[path] = text
    return texts


def _check_layout(case: Case) -> None:
    for path in case.files:
        if path in case.hidden:
            raise Refusal(f"{path} is both requested and hidden, so the delivery would never be judged")
        if as_text(case.start.get(path, b"")) is None:
            raise Refusal(f"the requested file {path} is not UTF-8 text in start")
    for pattern in case.marker.omit:
        if not any(fnmatchcase(path, pattern) for path in case.start):
            raise Refusal(f'omit has "{pattern}", which matches no file in start')
