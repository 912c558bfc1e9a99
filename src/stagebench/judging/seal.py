"""Noticing what a stage did to the files around it."""

from collections.abc import Collection
from posixpath import basename, dirname

from stagebench.judging.stage import StageFailed
from stagebench.sandbox.workspace import Workspace, WorkspaceError

# Files that a runner or a compiler obeys merely because they are there.
_CONFIGURATION = frozenset({
    "conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg",
    "pyproject.toml", "sitecustomize.py", "usercustomize.py", "package.json", ".cargo", "Cargo.toml", "build.rs",
    "rust-toolchain", "rust-toolchain.toml", "go.mod", "go.work", "Gemfile", ".minitest", "test_helper.rb",
})  # fmt: skip


class Seal:
    """The workspace as it stood before a stage."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._before = workspace.survey()
        self._created: list[str] = []

    def disturbed(self, guarded: Collection[str] | None = None) -> list[str]:
        """The files (all, or the guarded ones) that were changed or removed, and any new configuration."""
        try:
            after = self._workspace.survey()
        except WorkspaceError as error:
            raise StageFailed("tampering", f"it left the workspace unreadable: {error.detail}") from None
        self._created = [path for path in after if path not in self._before]
        watched = self._before if guarded is None else guarded
        changed = [path for path in watched if after.get(path) != self._before.get(path)]
        return sorted(changed + [path for path in self._created if basename(path) in _CONFIGURATION])

    def remove_created(self) -> None:
        created = set(self._created)
        try:
            self._workspace.remove(path for path in created if dirname(path) not in created)
            self._workspace.clear_scratch()
        except WorkspaceError as error:
            raise StageFailed("tampering", f"it left files that cannot be removed: {error.detail}") from None
