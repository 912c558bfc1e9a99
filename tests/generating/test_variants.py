"""Bodies that share one start of pytest get the results that each would get in a sandbox of its own."""

from collections import Counter
from dataclasses import replace

import pytest

from stagebench import pytest_suite
from stagebench.generating.proofs import Prover, sampled_mutations
from stagebench.generating.restore import wrong_bodies
from stagebench.generating.targets import find_targets
from stagebench.generating.variants import run_variants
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


def shared_runs(project, name, changes):
    tester, tree, _, targets = project
    return run_variants(tester, tree, [], targets[name], [change.applied(tree["box.py"]) for change in changes])


def test_each_body_gets_what_a_fresh_run_gives(project):
    tester, tree, _, targets = project
    changes = [*sampled_mutations(tree, targets["size"], 0)[:4], *wrong_bodies(tree, targets["size"])]
    reference, runs = shared_runs(project, "size", changes)
    assert (len(reference.passed), len(runs)) == (4, len(set(changes)))
    for source, run in runs.items():
        fresh = tester.run({**tree, "box.py": source}).findings
        assert (run.findings.outcomes, run.findings.errors) == (fresh.outcomes, fresh.errors)
        assert run.findings.status == fresh.status
    assert any(run.findings.having("failed") for run in runs.values())


def test_what_cannot_be_changed_after_the_import_is_left_to_a_fresh_run(project):
    tester, tree, head, targets = project
    assert shared_runs(project, "early", wrong_bodies(tree, targets["early"])) is None
    no_generator = list(wrong_bodies(tree, targets["evens"]))
    assert shared_runs(project, "evens", no_generator)[1] == {}
    prover = Prover(tester, tree, head, [targets["evens"]], no_generator)
    assert len(prover.run([(targets["evens"], no_generator[0])]).failed) == 2


def test_a_body_that_hangs_is_stopped_and_the_next_is_tried(project):
    bodies = [
        Mutation("trivial", *project[3]["size"].span, text) for text in (b"__import__('time').sleep(99)", b"pass")
    ]
    hung, after = shared_runs(project, "size", bodies)[1].values()
    assert (hung.stopped, after.stopped, len(after.findings.having("failed"))) == (True, False, 2)


def test_no_body_meets_a_file_that_an_earlier_run_changed():
    project = prepared(TESTS.replace('os.mkdir("made")', 'open("test_box.py", "a").write("#")'))
    assert shared_runs(project, "size", wrong_bodies(project[1], project[3]["size"]))[1] == {}


def test_tests_that_need_a_thread_of_the_import_are_run_afresh():
    thread = "import threading\nT = threading.Thread(target=threading.Event().wait, daemon=True)\nT.start()\n"
    tester, tree, head, targets = prepared(thread + TESTS.replace("assert size(5)", "assert T.is_alive() and size(5)"))
    prover = Prover(tester, tree, head, [targets["size"]], wrong_bodies(tree, targets["size"]))
    assert "test_box.py::test_second" in prover.expected
