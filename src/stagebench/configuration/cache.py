"""The user's cache: the judge filesystem, llama.cpp, converted models and verified references."""

import os
from pathlib import Path

import platformdirs


def cache_dir(*parts: str) -> Path:
    root = os.environ.get("STAGEBENCH_CACHE") or platformdirs.user_cache_dir("stagebench")
    folder = Path(root).expanduser().absolute().joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
