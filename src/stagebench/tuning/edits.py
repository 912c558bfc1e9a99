"""Edits, applied by rule. A model proposes them; this code decides what they may touch."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from stagebench.cases.marker import check_path
from stagebench.records.agent import AgentConfig

LOCK_MARK = "[locked]"
_LARGEST_HARNESS_FILE = 20_000
_EMPHASIS = "IMPORTANT: "
_BULLET = re.compile(rf"^(?:\s*[-*+] |\s*{_EMPHASIS})+")
_ORDER = ("remove", "modify", "strengthen", "add")  # so that room is made before it is needed


class InvalidEdit(Exception):
    """An edit that is not applied, and why."""


@dataclass(frozen=True)
class Locks:
    """A line is locked if it holds [locked], or one of the texts that the user named."""

    texts: Sequence[str] = ()

    def lines(self, text: str) -> list[str]:
        marks = [LOCK_MARK, *(mark.lower() for mark in self.texts)]
        return [line for line in text.split("\n") if any(mark in line.lower() for mark in marks)]

    def require_kept(self, before: str, after: str) -> None:
        if lost := Counter(self.lines(before)) - Counter(after.split("\n")):
            raise InvalidEdit(f"it would change the locked line: {next(iter(lost))}")
        if Counter(Locks().lines(after)) - Counter(Locks().lines(before)):
            raise InvalidEdit("only the user can lock a line")


class Edit(BaseModel):
    action: Literal["add", "modify", "strengthen", "remove"]
    target: str = ""
    text: str = ""


def removed_rules(before: Mapping[str, str], after: Mapping[str, str], *, with_paths: bool) -> list[str]:
    """The lines of `before` that are gone or reworded. One that has only moved, or is stressed, is still there."""

    def lines(text: str) -> dict[str, str]:
        bare = AgentConfig(guidance=text).bare_guidance.split("\n")
        return {" ".join(_BULLET.sub("", line).split()): line.strip() for line in bare if re.search(r"\w", line)}

    removed = []
    for path, text in before.items():
        kept = lines(after.get(path, ""))
        removed += [f"{path}: " * with_paths + line for rule, line in lines(text).items() if rule not in kept]
    return removed


def edit_guidance(
    guidance: str, edits: Iterable[Edit], allow: Callable[[str, str], None], note: Callable[[str], None]
) -> str:
    """`allow` is given the text before and after each edit, and raises InvalidEdit."""
    for edit in sorted(edits, key=lambda edit: _ORDER.index(edit.action)):
        try:
            allow(guidance, edited := _edited(guidance, edit))
        except InvalidEdit as refused:
            note(f"refused to {edit.action} {edit.target or edit.text!r:.80}: {refused}")
        else:
            guidance = edited
    return guidance


def _edited(guidance: str, edit: Edit) -> str:
    lines, text = guidance.rstrip("\n").split("\n"), " ".join(edit.text.split()).removeprefix("- ")
    if not text and edit.action in ("add", "modify"):
        raise InvalidEdit("it has no text")
    if edit.action == "add":
        return guidance if text in guidance else "\n".join([*lines, f"- {text}"]) + "\n"
    target = edit.target.strip()
    found = [n for n, line in enumerate(lines) if line.strip() == target] or [
        n for n, line in enumerate(lines) if target in line
    ]
    if not target or len(found) != 1:
        raise InvalidEdit(f"its target matches {len(found) if target else 0} lines, not one")
    stronger = (text or lines[found[0]].removeprefix("- ")).removeprefix(_EMPHASIS)
    lines[found[0] : found[0] + 1] = {
        "remove": [],
        "modify": [f"- {text}"],
        "strengthen": [f"- {_EMPHASIS}{stronger}"],
    }[edit.action]
    return "\n".join(lines) + "\n"


class HarnessChange(BaseModel):
    answers: Literal["failure", "cost"]
    case: str
    reason: str
    path: str
    old: str = ""
    new: str = ""


def change_harness(harness: Mapping[str, str], change: HarnessChange, locks: Locks) -> dict[str, str]:
    """The harness is a table of texts until it is adopted, so no edit can reach a file outside it."""
    try:
        path = check_path(change.path)
    except ValueError:
        raise InvalidEdit("its path leaves the harness folder") from None
    if any(part.startswith(".") or len(part.encode()) > 100 for part in path.split("/")):
        raise InvalidEdit("its path is hidden, or too long")
    if any(other.startswith(f"{path}/") or path.startswith(f"{other}/") for other in harness):
        raise InvalidEdit("its path is a folder, or lies inside a file")
    before = harness.get(path, "")
    if change.old and before.count(change.old) != 1:
        raise InvalidEdit(f"the text to replace is in {path} {before.count(change.old)} times, not once")
    if change.old:
        after = before.replace(change.old, change.new)
    else:
        after = (before.rstrip("\n") + "\n" if before else "") + change.new.rstrip("\n") + "\n"
    locks.require_kept(before, after)
    if after.strip() == before.strip() or "\0" in after or len(after) > max(_LARGEST_HARNESS_FILE, len(before)):
        raise InvalidEdit(f"it changes nothing, or does not leave text of at most {_LARGEST_HARNESS_FILE} characters")
    return {name: text for name, text in sorted({**harness, path: after}.items()) if text.strip() or name != path}
