"""Cases share their start files through the suite, and read them only when they need them."""

import os
import shutil
import tracemalloc
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagebench.cases.case import load_case
from stagebench.cases.lazy_tree import checksums, sha256_of
from stagebench.cases.marker import CaseMarker
from stagebench.cases.prompt import case_prompt
from stagebench.configuration.suite import Suite
from stagebench.errors import UserError
from stagebench.judging.case_test import CaseTest
from stagebench.mining.command import parse_command
from stagebench.mining.writer import CaseWriter, NewCase
from stagebench.records.base import digest

BULK = {f"data/{n}.bin": bytes([n]) * 200_000 for n in range(5)}
SIZE = sum(map(len, BULK.values()))


def new_case(name, others=BULK):
    start, reference = {**others, "calc.py": f"# {name}\n".encode()}, {"calc.py": b"x = 1\n"}
    return NewCase(name, "team", "", "Set x.", start, {}, reference, parse_command("pytest"), {"omit": ["*"]})


def written(folder, *cases, share=True):
    writer = CaseWriter(suite := Suite(folder), share=share)
    for case in cases:
        writer.write(case, verified=True)
    return suite


def loaded(suite, name, **more):
    return load_case(CaseMarker(id=name, **new_case(name).arguments(), **more), suite)


def body(delivery, judge):
    judge.accept(delivery)


def test_a_copy_holds_one_tree_however_many_cases_it_has(tmp_path):
    written(tmp_path / "suite", *(new_case(f"c{n}") for n in range(6)))
    copy = shutil.copytree(tmp_path / "suite", tmp_path / "copy")
    assert sum(path.stat().st_size for path in copy.rglob("*") if path.is_file()) < 1.05 * SIZE
    assert dict(loaded(Suite(copy), "c3").start) == new_case("c3").start
    assert (copy / "repos/c3/start/calc.py").read_text() == "# c3\n"
    assert (copy / "repos/c3/reference/calc.py").read_text() == "x = 1\n"


@pytest.mark.parametrize("share", [True, False], ids=["stored once", "as released"])
def test_loading_prompting_and_fingerprinting_keep_no_tree_in_memory(tmp_path, share):
    suite = written(tmp_path, *(new_case(f"c{n}") for n in range(4)), share=share)
    case_prompt(loaded(suite, "c0"))  # the templates
    tracemalloc.start()
    cases = [loaded(suite, f"c{n}") for n in range(4)]
    used = [(case_prompt(case), checksums(case.start)) for case in cases]
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(used[0][1]) == len(BULK) + 1
    assert held < SIZE / 5


def test_both_layouts_have_the_prompt_and_the_fingerprint_of_a_tree_in_memory(tmp_path):
    plain, shared = (loaded(written(tmp_path / str(share), new_case("c"), share=share), "c") for share in (False, True))
    cases = plain, shared, replace(plain, start=dict(sorted(new_case("c").start.items())))
    assert len({(case_prompt(case), CaseTest(case, body, tmp_path).digests) for case in cases}) == 1
    assert digest(checksums(shared.start)) == digest(new_case("c").start)


NAMES = st.text("ab $[é#*", min_size=1, max_size=4).filter(lambda name: name == name.strip())


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(NAMES, st.binary(max_size=4), max_size=4))
def test_any_tree_is_read_back_as_it_was_written(tmp_path_factory, files):
    case = new_case("c", {**files, "large": b"\r\n" * 40_000})
    suite = written(tmp_path_factory.mktemp("suite"), case)
    assert list(loaded(suite, "c").start.items()) == sorted(case.start.items())


def test_a_small_tree_stays_whole_in_its_case(tmp_path):
    suite = written(tmp_path, new_case("c", {"notes.txt": b"few"}))
    assert (suite.repos / "c/start/notes.txt").read_bytes() == b"few"
    assert not suite.file_store.exists()


def test_a_file_in_start_replaces_the_listed_one_for_that_case_alone(tmp_path):
    suite = written(tmp_path, new_case("a"), new_case("b"))
    (suite.repos / "a/start/data").mkdir()
    (suite.repos / "a/start/data/0.bin").write_bytes(b"mine")
    assert loaded(suite, "a").start["data/0.bin"] == b"mine"
    assert loaded(suite, "b").start["data/0.bin"] == BULK["data/0.bin"]


def test_removing_a_case_removes_the_files_that_only_it_had(tmp_path):
    suite = written(tmp_path, new_case("a"), new_case("b", {**BULK, "own": b"only b"}))
    CaseWriter(suite).remove("b", "team")
    assert {path.name for path in suite.file_store.iterdir()} == set(map(sha256_of, BULK.values()))


@pytest.mark.parametrize(("content", "words"), [(None, "cannot be read"), (b"edited", "no longer has the checksum")])
def test_a_lost_or_edited_shared_file_is_found_by_the_fingerprint(tmp_path, content, words):
    suite = written(tmp_path, new_case("c"))
    (stored := suite.file_store / sha256_of(BULK["data/1.bin"])).unlink()
    if content:
        stored.write_bytes(content)
    with pytest.raises(UserError, match=words):
        checksums(loaded(suite, "c").start)


def test_an_edit_during_a_run_is_never_judged_but_a_touch_does_no_harm(tmp_path):
    suite = written(tmp_path, new_case("c"), share=False)
    start, path = loaded(suite, "c").start, suite.repos / "c/start/data/1.bin"
    checksums(start)
    os.utime(path, (1, 1))
    assert start["data/1.bin"] == BULK["data/1.bin"]
    path.write_bytes(b"x" * 200_000)
    with pytest.raises(UserError, match="has changed since this command began"):
        start["data/1.bin"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("<<<<<<< HEAD", "line 6: it must be a SHA-256 checksum"),
        (f"{'0' * 64}  ../outside", "line 6: .* must be a plain relative path"),
        (f"{'0' * 64}  .git/HEAD", "line 6: a case cannot hold"),
        (f"{'0' * 64}  data/0.bin", "line 6: data/0.bin is listed twice"),
    ],
)
def test_a_bad_line_of_the_list_is_named(tmp_path, line, words):
    suite = written(tmp_path, new_case("c"))
    with (suite.repos / "c/start.sha256").open("a") as listing:
        listing.write(line)
    with pytest.raises(UserError, match=words):
        loaded(suite, "c")


def test_a_case_that_was_copied_without_the_shared_files_says_so(tmp_path):
    shutil.rmtree((suite := written(tmp_path, new_case("c"))).file_store)
    with pytest.raises(UserError, match="_files, which is missing"):
        loaded(suite, "c")
