"""Reading a case's folders."""

import os
from collections.abc import Mapping
from pathlib import Path

from stagebench.errors import Refusal

Tree = Mapping[str, bytes]

# History could give the fix away, and the rest is what trying a case by hand leaves behind.
NEVER = frozenset({".git", "__pycache__", ".pytest_cache", ".DS_Store"})


# Files that a runner or a compiler obeys merely because they are there.
_CONFIGURATION = frozenset({
    "conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg",
    "pyproject.toml", "sitecustomize.py", "usercustomize.py", "package.json", ".cargo", "Cargo.toml", "build.rs",
    "rust-toolchain", "rust-toolchain.toml", "go.mod", "go.work", "Gemfile", ".minitest", "test_helper.rb",
})  # fmt: skip


# Mined cases share their unchanged files as hard links, and so share them in memory too.
_linked: dict[tuple[int, int, int], bytes] = {}


def is_runner_configuration(name: str) -> bool:
    return name in _CONFIGURATION


def read_tree(folder: Path) -> Tree:
    """Every file under `folder` by its relative path, in a fixed order. A folder that is not there is empty."""
    tree = {}
    for parent, folders, files in os.walk(folder):
        left_over = {"target"} if "Cargo.toml" in files else set()
        folders[:] = [name for name in folders if name not in NEVER | left_over]
        for path in (Path(parent, name) for name in folders + files if name not in NEVER):
            if path.is_symlink():
                raise Refusal(f"{path} is a symbolic link; a case holds plain files only")
            if path.is_file():
                tree[path.relative_to(folder).as_posix()] = _read(path)
    return dict(sorted(tree.items()))


def _read(path: Path) -> bytes:
    try:
        str(path).encode()
        info = path.stat()
        if info.st_nlink == 1:
            return path.read_bytes()
        if (key := (info.st_dev, info.st_ino, info.st_mtime_ns)) not in _linked:
            _linked[key] = path.read_bytes()
        return _linked[key]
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
