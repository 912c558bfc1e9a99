"""The shipped cases are sound on each back end, and have the shape that the docs promise."""

from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from stagebench.cases.material import read_tree
from stagebench.configuration.matrix import load_matrix
from tests.support.provision import DOCKER_REQUIRED, back_ends
from tests.support.suites import ROOT, Bench

SIZES = {"existing": 2, "scratch": 2, "realistic": 40, "agentic": 6, "code": 40, "chat": 18, "chained": 1}
REPOSITORY_FAMILIES = ["existing", "scratch", "realistic/small", "realistic/hard"]
VERIFIED = [("bwrap", family) for family in [*REPOSITORY_FAMILIES, "agentic", "code", "chat", "chained"]]
if "docker" in back_ends():
    # Both back ends use one filesystem, so the small cases stand for the hard: they use the same languages and runners.
    VERIFIED += [("docker", family) for family in ["realistic/small", *["existing", "scratch"] * DOCKER_REQUIRED]]


@cache
def listed():
    """Without the families that a team has added to its checkout."""
    cases = Bench(ROOT, shipped=True).stagebench("cases", "--json").json()
    return [case for case in cases if case["family"] in SIZES]


@pytest.mark.parametrize(("sandbox_name", "family"), VERIFIED)
def test_cases_verify(shipped, sandbox_name, family):
    done = shipped.stagebench("verify", "--sandbox", sandbox_name, "--family", family)
    assert done.status == 0, done.output


@pytest.mark.skipif(not DOCKER_REQUIRED, reason="only CI verifies these on Docker")
def test_cases_with_an_environment_verify_on_docker(shipped):
    cases = [f"--case={case['id']}" for case in listed() if "environment" in case]
    done = shipped.stagebench("verify", "--sandbox", "docker", *cases)
    assert (len(cases), done.status) == (3, 0), done.output


def test_the_families_are_whole():
    families = Counter(case["family"] for case in listed())
    assert families == SIZES
    realistic = Counter((case["language"], case["series"]) for case in listed() if case["family"] == "realistic")
    hard = {"python": 7, "javascript": 6, "typescript": 2, "go": 5, "ruby": 5, "rust": 5}
    small = dict.fromkeys(hard.keys() - {"typescript"}, 2)
    assert realistic == {(name, "hard"): n for name, n in hard.items()} | {(name, "small"): 2 for name in small}


def test_each_repository_case_has_its_mutants_and_a_second_reference():
    for case in (case for case in listed() if case["family"] in ("existing", "scratch", "realistic")):
        folder = Path(case["path"])
        mutants = [path.name for path in (folder / "mutants").iterdir()]
        assert (folder / "reference-model-written").is_dir(), case["id"]
        if case["family"] == "realistic":
            assert len(mutants) >= 3
            assert "hidden_tests--visible-only" in mutants
        else:
            assert {name.partition("--")[0] for name in mutants} == set(case["stages"][1:])
        start, reference = read_tree(folder / "start"), read_tree(folder / "reference")
        changed = [path for path in reference if reference[path] != start.get(path)]
        if case["series"] == "hard":
            assert 2 <= len(changed) < len(reference), case["id"]
        elif case["series"] == "small":
            assert len(reference) <= 2


def test_the_smoke_selection_covers_every_family_that_needs_no_tools():
    selection = load_matrix(ROOT / "models.toml").models["smoke"].cases
    chosen = [case for case in listed() if case["id"] in selection]
    assert len(chosen) == len(selection)
    assert {case["family"] for case in chosen} == {case["family"] for case in listed()} - {"agentic"}
    assert sum(case["series"] == "small" for case in chosen) == 5
