"""A case is written whole, wherever a kill comes."""

import os
import shutil

from stagebench.configuration.suite import Suite
from stagebench.mining.command import parse_command
from stagebench.mining.writer import CaseWriter, NewCase

CASE = NewCase("c", "team", "", "Set x.", {"calc.py": b""}, {}, {"calc.py": b"x = 1\n"}, parse_command("pytest"))


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_going_on_after_a_kill_at_any_step_leaves_nothing_behind(tmp_path, monkeypatch):
    whole, killed = tmp_path / "whole", []

    def copying_first(step):
        def copy_and_step(*args, **options):
            killed.append(shutil.copytree(whole, tmp_path / f"killed-{len(killed)}"))
            return step(*args, **options)

        return copy_and_step

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "unlink"):
            patch.setattr(os, name, copying_first(getattr(os, name)))
        CaseWriter(Suite(whole)).write(CASE, verified=True)

    assert len(killed) > 4
    for folder in killed:
        if not (writer := CaseWriter(Suite(folder))).has(CASE.id, CASE.family):
            writer.write(CASE, verified=True)
        assert contents(folder) == contents(whole)
