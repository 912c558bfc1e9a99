"""Reading a case's folders."""

import os
from collections.abc import Mapping
from pathlib import Path

from stagebench.errors import Refusal

Tree = Mapping[str, bytes]

# History could give the fix away, and the rest is what trying a case by hand leaves behind.
_NEVER = frozenset({".git", "__pycache__", ".pytest_cache", ".DS_Store"})


def read_tree(folder: Path) -> Tree:
    """Every file under `folder` by its relative path, in a fixed order. A folder that is not there is empty."""
    tree = {}
    for parent, folders, files in os.walk(folder):
        left_over = {"target"} if "Cargo.toml" in files else set()
        folders[:] = [name for name in folders if name not in _NEVER | left_over]
        for path in (Path(parent, name) for name in folders + files if name not in _NEVER):
            if path.is_symlink():
                raise Refusal(f"{path} is a symbolic link; a case holds plain files only")
            if path.is_file():
                tree[path.relative_to(folder).as_posix()] = _read(path)
    return dict(sorted(tree.items()))


def _read(path: Path) -> bytes:
    try:
        str(path).encode()
        return path.read_bytes()
    except UnicodeEncodeError:
        raise Refusal(f"{path!r}: its name is not UTF-8") from None
    except OSError as error:
        raise Refusal(f"{path}: cannot be read: {error.strerror}") from None


def encode_tree(files: Mapping[str, str]) -> Tree:
    return {path: text.encode(errors="replace") for path, text in sorted(files.items())}


def as_text(content: bytes) -> str | None:
    """The content as a model would see and return it, or None if it is not text."""
    try:
        return None if b"\0" in content else content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        return None


def under(folder: str, tree: Tree) -> Tree:
    return {path: content for path, content in tree.items() if folder == "." or path.startswith(f"{folder}/")}
