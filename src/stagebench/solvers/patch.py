"""What an agent changed. Only that leaves its sandbox; protected files are judged as they were."""

from fnmatch import fnmatchcase

from stagebench.cases.case import Case
from stagebench.cases.material import as_text, is_runner_configuration
from stagebench.records.base import Frozen
from stagebench.sandbox.workspace import Workspace, WorkspaceError

MOST_FILES = 500
LARGEST_FILE = 4 * 2**20
_BY_PRODUCTS = frozenset({"__pycache__", "target", "node_modules", "log", "tmp"})


class Patch(Frozen):
    files: dict[str, str] = {}
    removed: list[str] = []
    discarded: list[str] = []
    oversized: bool = False


def _editable(case: Case, path: str) -> bool:
    if path in case.files or path in case.marker.removes:
        return True
    protected = case.marker.protect
    if protected is None or path in case.hidden or any(map(is_runner_configuration, path.split("/"))):
        return False
    return not any(fnmatchcase(path, pattern) for pattern in protected)


def _by_product(path: str) -> bool:
    parts = path.split("/")
    return not path.isprintable() or any(part.startswith(".") for part in parts) or bool(_BY_PRODUCTS & {*parts[:-1]})


def take_patch(case: Case, workspace: Workspace, before: dict[str, str]) -> Patch:
    try:
        after, present = workspace.survey(), set(workspace.files())
        touched = sorted(path for path in present | set(case.start) if after.get(path) != before.get(path))
        touched = [path for path in touched if path in case.start or path in case.files or not _by_product(path)]
        kept = [path for path in touched if _editable(case, path)]
        if len(kept) > MOST_FILES:
            return Patch(oversized=True)
        contents = workspace.snapshot([path for path in kept if path in present], LARGEST_FILE + 1)
    except WorkspaceError:
        return Patch()  # it made its own folder unreadable
    if any(len(content) > LARGEST_FILE for path, content in contents.items() if path in case.start):
        return Patch(oversized=True)
    changed = {
        path: data for path, data in contents.items() if data != case.start.get(path) and len(data) <= LARGEST_FILE
    }
    discarded = [path for path in touched if path not in kept]
    # A file in the place of a protected folder, or the reverse, could not be laid down.
    fixed = [*case.hidden, *(path for path in case.start if path in discarded)]
    clashing = {
        path for path in changed for other in fixed if other.startswith(f"{path}/") or path.startswith(f"{other}/")
    }
    return Patch(
        files={
            path: text for path, data in changed.items() if path not in clashing and (text := as_text(data)) is not None
        },
        removed=[path for path in kept if path not in present],
        discarded=discarded[:50],
    )
