"""Bodies that share one start of pytest get the results that each would get in a sandbox of its own."""

from collections import Counter
from dataclasses import replace

import pytest

from stagebench import pytest_suite
from stagebench.generating.proofs import open_prover, sampled_mutations
from stagebench.generating.targets import find_targets
from stagebench.generating.variants import open_forks
from stagebench.languages.bodies import removed, trivial
from stagebench.languages.mutations import Mutation
from stagebench.mining import evidence
from stagebench.sandbox.choice import open_sandbox

pytestmark = pytest.mark.provisioned

SOURCE = """import functools

SEEN = []


class Base:
    def size(self, n):
        return n


class Box(Base):
    @functools.cache
    def size(self, n):
        SEEN.append(n)
        if n > 2:
            n -= 1
        return super().size(n) + len(SEEN)


def evens(n):
    for number in range(n):
        if number % 2 == 0:
            yield number


def early(n):
    n += 1
    n *= 2
    return n


TABLE = early(1)
"""
TESTS = """import os
from box import *

size = Box().size


def test_first():
    os.mkdir("made")
    open("/tmp/made", "x").close()
    assert size(2) == 3


def test_second():
    assert size(5) == 6


def test_evens():
    assert list(evens(3)) == [0, 2]


def test_no_evens():
    assert list(evens(0)) == []
"""


def prepared(tests=TESTS):
    tree = {"box.py": SOURCE.encode(), "test_box.py": tests.encode()}
    tester = evidence.Tester(open_sandbox("bwrap"), pytest_suite())
    head = replace(tester, runner=replace(tester.runner, traced=True)).run(tree).findings
    return tester, tree, head, {target.bare_name: target for target in find_targets(tree, ".", head, Counter())}


@pytest.fixture(scope="module")
def project():
    return prepared()


def wrong_bodies(project, name):
    _, tree, _, targets = project
    target = targets[name]
    return [*trivial("box.py", tree["box.py"], target.definition, target.span), removed("box.py", target.span)]


def shared_runs(project, name, changes):
    tester, tree, _, targets = project
    with open_forks(tester, tree, [], [targets[name]]) as forks:
        return forks.first, [forks.run({"box.py": change.applied(tree["box.py"])}) for change in changes]


def test_each_body_gets_what_a_fresh_run_gives(project):
    tester, tree, _, targets = project
    changes = [*sampled_mutations(tree, targets["size"], 0)[:4], *wrong_bodies(project, "size")]
    reference, runs = shared_runs(project, "size", changes)
    assert len(reference.passed) == 4
    for change, run in zip(changes, runs, strict=True):
        fresh = tester.run({**tree, "box.py": change.applied(tree["box.py"])}).findings
        assert (run.findings.outcomes, run.findings.errors) == (fresh.outcomes, fresh.errors)
        assert run.findings.status == fresh.status
    assert any(run.findings.having("failed") for run in runs)


def test_what_cannot_be_changed_after_the_import_is_left_to_a_fresh_run(project):
    tester, tree, head, targets = project
    with open_forks(tester, tree, [], [targets["early"]]) as forks:
        assert forks is None
    no_generator = wrong_bodies(project, "evens")[0]
    assert shared_runs(project, "evens", [no_generator])[1] == [None]
    with open_prover(tester, tree, head, [targets["evens"]]) as prover:
        assert len(prover.run([(targets["evens"], no_generator)]).failed) == 2


def test_a_body_that_hangs_is_stopped_and_the_next_is_tried(project):
    bodies = [
        Mutation("trivial", *project[3]["size"].span, text) for text in (b"__import__('time').sleep(99)", b"pass")
    ]
    hung, after = shared_runs(project, "size", bodies)[1]
    assert (hung.stopped, after.stopped, len(after.findings.having("failed"))) == (True, False, 2)


def test_no_body_meets_a_file_that_an_earlier_run_changed():
    project = prepared(TESTS.replace('os.mkdir("made")', 'open("test_box.py", "a").write("#")'))
    assert set(shared_runs(project, "size", wrong_bodies(project, "size"))[1]) == {None}


def test_tests_that_need_a_thread_of_the_import_are_run_afresh():
    thread = "import threading\nT = threading.Thread(target=threading.Event().wait, daemon=True)\nT.start()\n"
    tester, tree, head, targets = prepared(thread + TESTS.replace("assert size(5)", "assert T.is_alive() and size(5)"))
    with open_prover(tester, tree, head, [targets["size"]]) as prover:
        assert "test_box.py::test_second" in prover.expected


def test_a_test_that_fails_only_after_another_does_not_fail_alone(project):
    tester, tree, head, targets = project
    at = tree["box.py"].index(b"SEEN.append(n)")
    edits = [(targets["size"], Mutation("update", at, at + len(b"SEEN.append(n)"), b"SEEN.extend([n, n])"))]
    with open_prover(tester, tree, head, [targets["size"]]) as prover:
        assert prover.run(edits).failed == {"test_box.py::test_first", "test_box.py::test_second"}
        assert prover.fails_alone(edits, "test_box.py::test_first")
        assert not prover.fails_alone(edits, "test_box.py::test_second")


@pytest.mark.parametrize("relied_on", [False, True])
def test_other_tests_of_the_file_are_skipped_only_if_ours_pass_without_them(relied_on):
    tests = "from box import *\nDONE = []\n"
    tests += "".join(f"def test_other_{n}():\n    DONE.append({n})\n" for n in range(50))
    tests += "".join(f"def test_evens_{n}():\n    assert len(list(evens({2 * n}))) == {n}\n" for n in range(40))
    tests += "def test_last():\n    assert not list(evens(0)) and DONE\n" * relied_on
    tester, tree, head, targets = prepared(tests)

    def replacing(old, new):
        at = tree["box.py"].index(old)
        return [(targets["evens"], Mutation("boundary", at, at + len(old), new))]

    with open_prover(tester, tree, head, [targets["evens"]]) as prover:
        wrong, harmless = prover.run(replacing(b"% 2", b"% 1")), prover.run(replacing(b"== 0", b"<= 0"))
    assert (len(wrong.failed), wrong.loaded) == (39, True)
    assert ("test_box.py::test_other_0" in wrong.findings.outcomes) == relied_on
    assert not harmless.stopped
    assert "test_box.py::test_other_0" in harmless.findings.outcomes
