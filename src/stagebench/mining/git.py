"""Reading a repository. Only plumbing is used, so nothing in it changes and none of its hooks or filters run."""

import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from stagebench.cases.material import read_tree
from stagebench.configuration.files import write_atomically
from stagebench.configuration.suite import PLUGIN
from stagebench.errors import Unmeasured, UserError
from stagebench.records.base import digest

_KINDS = {"120000": "symbolic link", "160000": "submodule"}
_SUITE = re.compile(r"(.*?)(?<![^/])bench_tests/")
_SUITE_PARTS = ("bench_tests", "repos", "environments", "reports/runs", "models.toml")


class NoCase(Exception):
    """Why one commit, or one problem of a set, gives no case. `reason` is what they are counted by."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason

    @classmethod
    def of_fault(cls, error: Exception) -> "NoCase":
        reason = (
            "the sandbox failed" if isinstance(error, Unmeasured) else "stagebench failed on it; please report this"
        )
        return cls(reason, f"{type(error).__name__}: {error}")


# Other people's code is endlessly odd, and one piece of it must not end a night's work.
UNEXPECTED = (Unmeasured, ValueError, LookupError, AttributeError, TypeError, RecursionError)


@dataclass(frozen=True)
class TreeEntry:
    mode: str
    blob: str

    @property
    def special(self) -> str | None:
        return _KINDS.get(self.mode)


@dataclass(frozen=True)
class Commit:
    id: str
    parents: list[str]


class Repository:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self._environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
        self._blobs: dict[str, bytes] = {}
        self._lock = threading.Lock()
        try:
            self._git("rev-parse", "--verify", "HEAD")
        except NoCase as rejection:
            raise UserError(f"{self.path} is not a git repository with a commit: {rejection}") from None

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        command = ["git", "-c", "core.fsmonitor=false", "-C", str(self.path), *arguments]
        try:
            done = subprocess.run(command, input=given, capture_output=True, env=self._environment, check=False)
        except FileNotFoundError:
            raise UserError("git is not installed") from None
        if done.returncode:
            raise NoCase("git failed", done.stderr.decode(errors="replace").strip()[:300])
        return done.stdout

    def commits(self, most: int, *revisions: str) -> list[Commit]:
        """Newest first, and each merge before the commits that it brought in."""
        options = [
            "--parents",
            "--date-order",
            f"--max-count={most}",
            "--end-of-options",
            *(revisions or ["HEAD"]),
            "--",
        ]
        return [
            Commit(line.split()[0], line.split()[1:]) for line in self._git("rev-list", *options).decode().splitlines()
        ]

    def branch(self, merge: Commit, most: int) -> list[Commit]:
        """The commits that a merge brought in."""
        return self.commits(most, *merge.parents[1:], f"^{merge.parents[0]}")

    def keep(self, content: bytes) -> TreeEntry:
        """A file that git does not have."""
        self._blobs[name := digest(content)] = content
        return TreeEntry("100644", name)

    def position(self, commit: str) -> int:
        """Greater than that of any of its ancestors, whatever their dates say."""
        return int(self._git("rev-list", "--count", commit))

    def day(self, commit: str) -> date:
        return date.fromisoformat(
            self._git("rev-list", "-1", "--no-commit-header", "--format=%cs", commit).decode().strip()
        )

    def message(self, commit: str) -> str:
        return self._git("cat-file", "commit", commit).partition(b"\n\n")[2].decode(errors="replace")

    def tree(self, name: str) -> dict[str, TreeEntry]:
        entries = {}
        for line in self._git("ls-tree", "-r", "-z", "--full-tree", "--end-of-options", name).split(b"\0")[:-1]:
            facts, _, path = line.partition(b"\t")
            mode, _, blob = facts.decode().split()
            entries[path.decode(errors="surrogateescape")] = TreeEntry(mode, blob)
        suites = self._suite_paths(entries)
        return {path: entry for path, entry in entries.items() if not f"{path}/".startswith(suites)}

    def _suite_paths(self, entries: Mapping[str, TreeEntry]) -> tuple[str, ...]:
        """Those of stagebench suites that are committed here. They hold answers, so they are part of no case."""
        found: list[str] = []
        for root in {match[1] for path in entries if (match := _SUITE.match(path))}:
            for home in (root, f"{root}bench_tests/"):
                conftest = entries.get(f"{home}conftest.py")
                if conftest and not conftest.special and PLUGIN.encode() in self.read([conftest.blob])[conftest.blob]:
                    found += [f"{root}{name}/" for name in _SUITE_PARTS]
                    # A conftest.py at the very top may hold the project's own fixtures too.
                    found += [f"{home}conftest.py/"] * bool(home)
        return tuple(found)

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        wanted = set(blobs)
        with self._lock:
            missing = sorted(wanted - self._blobs.keys())
            asked, at = "".join(f"{blob}\n" for blob in missing).encode(), 0
            output = self._git("cat-file", "--batch", given=asked) if missing else b""
            for blob in missing:
                header = output[at : (end := output.index(b"\n", at))].split()
                if len(header) != 3:
                    raise NoCase("a file is missing from this clone")
                at = end + 1 + int(header[2]) + 1
                self._blobs[blob] = output[end + 1 : at - 1]
            return {blob: self._blobs[blob] for blob in wanted}

    def patched(self, tree: Mapping[str, TreeEntry], patch: str) -> dict[str, TreeEntry]:
        """The patch is applied to copies, outside the repository."""
        plain = {path: entry for path, entry in tree.items() if not entry.special and ".." not in path.split("/")}
        named = [path for path in plain if path in patch or not path.isascii()]
        blobs, result = self.read(tree[path].blob for path in named), {p: e for p, e in tree.items() if p not in named}
        with tempfile.TemporaryDirectory() as folder:
            for path in named:
                write_atomically(Path(folder, path), blobs[tree[path].blob])
            self._git("-C", folder, "init", "--quiet", "--template=")
            self._git("-C", folder, "apply", "--whitespace=nowarn", given=patch.encode(errors="replace"))
            try:
                after = read_tree(Path(folder))
            except UserError:
                raise NoCase("changes a symbolic link") from None
        for path, data in after.items():
            unchanged = path in named and blobs[tree[path].blob] == data
            result[path] = tree[path] if unchanged else self.keep(data)
        return result
