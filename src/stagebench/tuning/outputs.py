"""The files that a tuning leaves, and --apply."""

import difflib
from collections.abc import Mapping
from pathlib import Path

from stagebench.configuration.files import read_text
from stagebench.errors import UserError
from stagebench.records.agent import marked_unproved
from stagebench.solvers.harness import DRAFTS, read_harness
from stagebench.store.folder import RunFolder
from stagebench.tuning.decision import TuningResult
from stagebench.tuning.files import Files, copy_whole, remove_drafts, remove_whole, write_file, write_folder
from stagebench.tuning.layout import (
    CANDIDATES,
    DECISION,
    DIFF,
    GUIDANCE_FILE,
    HARNESS_FOLDER,
    ORIGINAL,
    UNPROVED,
)
from stagebench.tuning.report import write_tuning_report


def output_name(kind: str) -> str:
    return GUIDANCE_FILE if kind == "guidance" else HARNESS_FOLDER


def write_outputs(folder: RunFolder, decision: TuningResult, candidates: Mapping[str, Files]) -> None:
    """The decision comes after the files that it names."""
    remove_drafts(folder.path)
    shown = candidates[decision.unproved or decision.finalist or ORIGINAL]
    every = {f"{name}/{path}": text for name, files in candidates.items() for path, text in files.items()}
    write_folder(folder.path / CANDIDATES, every)
    if decision.adopted and decision.kind == "guidance":
        folder.write(GUIDANCE_FILE, shown[GUIDANCE_FILE])
    elif decision.adopted:
        write_folder(folder.path / HARNESS_FOLDER, shown)
    if decision.unproved:
        marked = {f"{HARNESS_FOLDER}/{path}": text for path, text in shown.items()}
        if decision.kind == "guidance":
            marked = {GUIDANCE_FILE: marked_unproved(shown[GUIDANCE_FILE])}
        why = f"The candidate {decision.unproved} is unproved, and may do harm: {decision.reason}\n"
        write_folder(folder.path / UNPROVED, {**marked, "evidence.txt": why})
    folder.write(DIFF, _difference(candidates[ORIGINAL], shown))
    folder.write(DECISION, decision.model_dump_json(indent=1), durable=True)
    if not decision.unproved:
        remove_whole(folder.path / UNPROVED)
    write_tuning_report(folder)


def _difference(before: Files, after: Files) -> str:
    lines: list[str] = []
    for path in sorted(before.keys() | after.keys()):
        old, new = (files.get(path, "").splitlines() for files in (before, after))
        lines += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
    return "".join(f"{line}\n" for line in lines)


def install(files: Files, original: Files, target: Path, backup: Path) -> None:
    """Over the user's guidance file or into their harness folder, with what was there kept first."""
    now = read_harness(target) if target.is_dir() else {GUIDANCE_FILE: read_text(target)}
    for path in now.keys() | original.keys():
        if now.get(path) not in (original.get(path), files.get(path)):
            raise UserError(f"{target} changed during the tuning, so nothing was written over it; merge {DIFF} by hand")
    copy_whole(target, backup)
    for path, text in files.items():
        if text != now.get(path):
            write_file(target / path if target.is_dir() else target, text)
    for path in now.keys() - files.keys():
        (target / path).unlink()
    for draft in target.rglob(DRAFTS) if target.is_dir() else ():
        draft.unlink()
