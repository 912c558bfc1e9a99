"""Reading a case's folders."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import translate
from functools import cache
from pathlib import Path

from stagebench.cases.lazy_tree import LazyTree, StoredFile
from stagebench.errors import UserError
from stagebench.languages import in_any_language

Tree = Mapping[str, bytes]

# History could give the fix away, and the rest is what trying a case by hand leaves behind.
NEVER = frozenset({".git", "__pycache__", ".pytest_cache", ".DS_Store"})

_CONFIGURATION = frozenset(in_any_language("configuration"))

# A folder of no more bytes than this is read at once, so that editing it does not disturb a run.
_SMALL = 128 * 1024


def is_runner_configuration(name: str) -> bool:
    return name in _CONFIGURATION


def open_tree(folder: Path) -> LazyTree:
    """Every file under `folder` by its relative path, in a fixed order. A folder that is not there is empty."""
    try:
        files = dict(sorted(_files_in(str(folder), ""))) if folder.is_dir() else {}
    except OSError as error:
        raise UserError(f"{error.filename}: cannot be read: {error.strerror}") from None
    small = sum(file.stamp[0] for file in files.values() if file.stamp) <= _SMALL
    return LazyTree({path: file.read() for path, file in files.items()} if small else files)


def read_tree(folder: Path) -> Tree:
    """As `open_tree`, with every file read now."""
    return dict(open_tree(folder))


def _files_in(folder: str, prefix: str) -> Iterator[tuple[str, StoredFile]]:
    entries = [entry for entry in os.scandir(folder) if entry.name not in NEVER]
    crate = any(entry.name == "Cargo.toml" for entry in entries)
    for entry in entries:
        if crate and entry.name == "target" and entry.is_dir():
            continue
        if entry.is_symlink():
            raise UserError(f"{entry.path} is a symbolic link; a case holds plain files only")
        if entry.name.encode(errors="replace").decode() != entry.name:
            raise UserError(f"{entry.path!r}: its name is not UTF-8")
        if entry.is_dir():
            yield from _files_in(entry.path, f"{prefix}{entry.name}/")
        elif entry.is_file():
            info = entry.stat()
            yield prefix + entry.name, StoredFile(entry.path, (info.st_size, info.st_mtime_ns))


@cache
def shared_tree(folder: Path) -> LazyTree:
    """Listed once, however many cases stand on it."""
    if not folder.is_dir():
        raise UserError(f"there is no tree {folder}")
    return open_tree(folder)


def matching(patterns: Sequence[str], paths: Iterable[str]) -> list[str]:
    """The paths that are among `patterns`, or match one."""
    pattern = re.compile("|".join([*map(translate, patterns), *(rf"{re.escape(name)}\Z" for name in patterns)]))
    return list(filter(pattern.match, paths)) if patterns else []


def with_changes(content: bytes, changes: Iterable[tuple[int, int, str]]) -> bytes:
    lines = re.findall(rb".*\n|.+", content)
    for first, last, text in sorted(changes, reverse=True):
        if not 0 <= first - 1 <= last <= len(lines):
            raise UserError(f"its change to the lines {first} to {last} lies outside its file")
        lines[first - 1 : last] = [text.encode()]
    return b"".join(lines)


def encode_tree(files: Mapping[str, str]) -> Tree:
    return {path: text.encode(errors="replace") for path, text in sorted(files.items())}


def as_text(content: bytes) -> str | None:
    """The content as a model would see and return it, or None if it is not text."""
    try:
        return None if b"\0" in content else content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        return None


def under(folder: str, tree: Tree) -> Tree:
    return {path: tree[path] for path in tree if folder == "." or path.startswith(f"{folder}/")}
