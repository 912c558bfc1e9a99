"""Files and folders that appear whole or not at all, whenever the process is killed."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from stagebench.solvers.harness import DRAFTS

Files = Mapping[str, str]


def _remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _draft_of(path: Path, purpose: str = "new") -> Path:
    _remove(draft := path.with_name(f".{path.name}.{purpose}.part"))
    return draft


def _set_aside(path: Path) -> Path:
    old = _draft_of(path, "old")
    return path.rename(old) if path.exists() else old


def write_folder(path: Path, files: Files) -> None:
    (draft := _draft_of(path)).mkdir()
    for name, text in files.items():
        write_file(draft / name, text)
    old = _set_aside(path)
    draft.rename(path)
    _remove(old)


def write_file(path: Path, text: str) -> None:
    """A file that is there keeps its mode and its line ends, and a link to it still leads to it."""
    path = path.resolve()
    if path.exists() and b"\r\n" in path.read_bytes():
        text = text.replace("\n", "\r\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    with (draft := _draft_of(path)).open("wb") as stream:
        stream.write(text.encode(errors="replace"))
        if path.exists():
            stream.flush()
            os.fsync(stream.fileno())
            shutil.copymode(path, draft)
    if text.startswith("#!"):
        draft.chmod(draft.stat().st_mode | 0o111)
    draft.replace(path)


def copy_whole(source: Path, target: Path) -> None:
    """Unless it is there already."""
    if not target.exists():
        (shutil.copytree if source.is_dir() else shutil.copy2)(source, draft := _draft_of(target))
        draft.rename(target)


def remove_whole(path: Path) -> None:
    _remove(_set_aside(path))


def remove_drafts(folder: Path) -> None:
    for draft in folder.glob(DRAFTS):
        _remove(draft)
