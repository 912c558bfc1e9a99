"""aider's polyglot-benchmark, whose exercises are Exercism's."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from stagebench.cases.material import as_text, read_tree
from stagebench.configuration.files import read_text
from stagebench.counts import counted
from stagebench.errors import UserError
from stagebench.mining.change import is_test
from stagebench.mining.command import TestCommand
from stagebench.mining.writer import NewCase, slug

_RUNNERS = {"python": "pytest_suite", "go": "go_test", "rust": "cargo"}
_SKIP_MARKS = re.compile(rb"(?m)^[ \t]*(#\[ignore\b[^\n]*\]|@(unittest|pytest\.mark)\.skip(\([^\n]*\))?)[ \t]*\r?\n")
_TASK_FILES = ("introduction.md", "instructions.md", "instructions.append.md")


def polyglot_cases(source: Path, say: Callable[[str], None]) -> Iterator[NewCase]:
    tracks = sorted(path.parents[1] for path in source.glob("*/exercises/practice"))
    if not tracks:
        raise UserError(f"{source} has no LANGUAGE/exercises/practice, so it is not a checkout of polyglot-benchmark")
    for track in tracks:
        exercises = sorted(path for path in (track / "exercises/practice").iterdir() if path.is_dir())
        if track.name not in _RUNNERS:
            skipped = counted(len(exercises), f"{track.name} exercise")
            say(f"Skipping the {skipped}: that language's tools are not in the judge filesystem")
            continue
        for exercise in exercises:
            try:
                yield _case(track.name, exercise)
            except (UserError, KeyError, ValueError, TypeError) as error:
                say(f"Skipping {track.name}/{exercise.name}: {type(error).__name__}: {error}")


def _case(language: str, exercise: Path) -> NewCase:
    tree, named = read_tree(exercise), json.loads(read_text(exercise / ".meta/config.json"))["files"]
    # No package can be installed, so the manifest is not the model's to change.
    requested = [path for path in named["solution"] if path != "Cargo.toml"]
    examples = [path for path in named["example"] if not path.endswith(".toml")]
    public = {path: data for path, data in tree.items() if not path.startswith(".")}
    hidden = {
        p: _SKIP_MARKS.sub(b"", data)
        for p, data in public.items()
        if p in named["test"] or (is_test(p) and p not in requested)
    }
    task = "\n\n".join(text.strip() for name in _TASK_FILES if (text := as_text(tree.get(f".docs/{name}", b""))))
    return NewCase(
        id=slug(f"polyglot-{language}-{exercise.name}"),
        family="polyglot",
        origin=f"{language}/{exercise.name}, imported from aider's polyglot-benchmark (exercises by Exercism).",
        task=f"{task}\n\nKeep the names and signatures that the files already have, because the tests use them.\n",
        start={path: data for path, data in public.items() if path not in hidden},
        hidden=hidden,
        reference={path: tree[example] for path, example in zip(requested, examples, strict=True)},
        command=TestCommand(_RUNNERS[language], ()),
        marker={"series": language, "language": language},
    )
