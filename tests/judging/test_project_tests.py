"""judge.project_tests: second tries, narrowing, and the whole suite."""

import pytest

from stagebench import pytest_suite
from stagebench.judging import project_tests
from stagebench.judging.project_tests import changes_only
from stagebench.records.delivery import Delivery
from tests.support.suites import runner

RIGHT = "def half(n):\n    return n / 2\n\n\ndef twice(n):\n    return n * 2\n"
TESTS = {
    "test_half.py": "from calc import *\ndef test_odd():\n    assert half(3) == 1.5\n",
    "test_twice.py": "import os\nfrom calc import *\ndef test_twice():\n    assert twice(2) == 4\n"
    "def test_unlucky():\n    assert not os.path.exists('bad-luck')\n",
}


def judge_of(sandbox, **options):
    def body(delivery, judge):
        judge.accept(delivery)
        judge.project_tests("tests", pytest_suite(), about=["test_half.py::test_odd"], **options)

    found = runner(sandbox, body, files=["calc.py"], start={"calc.py": ""}, hidden=TESTS, reference={"calc.py": RIGHT})
    found.check_reference(afresh=True)
    return lambda code: found.judge(Delivery({"calc.py": code}))


@pytest.fixture
def bad_luck(monkeypatch):
    """The next runs, as many as the list has true values, meet a fault that has nothing to do with the code."""
    coming, real = [], project_tests.run_fresh

    def run_fresh(sandbox, limits, tests, files, *rest):
        return real(sandbox, limits, tests, {**files, "bad-luck": b""} if coming and coming.pop(0) else files, *rest)

    monkeypatch.setattr(project_tests, "run_fresh", run_fresh)
    return coming


def test_a_test_that_is_not_about_the_change_gets_a_second_try_and_is_recorded(sandbox, bad_luck):
    judge = judge_of(sandbox)
    bad_luck += [True]
    judgement = judge(RIGHT + "\n")
    assert judgement.verdict == "passed"
    assert judgement.wavered == ["test_twice.py::test_unlucky"]


def test_a_failure_that_the_reference_now_shares_is_not_the_models(sandbox, bad_luck):
    judge = judge_of(sandbox)
    bad_luck += [True] * 3
    assert judge(RIGHT + "\n").verdict == "unmeasured"


def test_a_regression_fails_twice_and_is_the_models(sandbox):
    assert judge_of(sandbox)(RIGHT.replace("* 2", "* 3")).failed_tests == ["test_twice.py::test_twice"]


def test_a_change_outside_the_narrowed_functions_is_held_to_the_whole_suite(sandbox):
    judge = judge_of(sandbox, only=["test_half.py"], within=["calc.py::half"])
    assert judge(RIGHT.replace("n / 2", "0.5 * n")).verdict == "passed"
    assert judge(RIGHT.replace("* 2", "* 3")).failed_tests == ["test_twice.py::test_twice"]


@pytest.mark.parametrize(
    ("old", "new", "inside"),
    [
        ("n / 2", "0.5 * n", True),
        ("\n\n\n", "\n", True),
        ("half(n)", "half(n=1)", False),
        ("def half", "import os\ndef half", False),
        ("n * 2", "n + n", False),
        ("n / 2\n", "n / 2\ntwice = 1\n", False),
    ],
)
def test_only_a_change_inside_the_bodies_is_inside(old, new, inside):
    changed = {"calc.py": RIGHT.replace(old, new).encode()}
    assert changes_only(["calc.py::half"], changed, {"calc.py": RIGHT.encode()}) is inside


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        (RIGHT + "\n", "passed"),
        ("import nowhere\n", "failed"),
        (RIGHT + "import pytest\npytest.exit('', 0)\n", "failed"),
    ],
    ids=["right", "does not import", "ends the run"],
)
def test_a_test_named_after_the_clock_changes_no_verdict(sandbox, code, verdict):
    def body(delivery, judge):
        judge.accept(delivery)
        judge.project_tests("tests", pytest_suite(), about=["test_half.py::test_odd"])

    clock = (
        "import pytest, time\n@pytest.mark.parametrize('now', [time.time_ns()])\ndef test_now(now):\n    assert now\n"
    )
    hidden = {**TESTS, "conftest.py": "import calc\n", "test_clock.py": clock}
    found = runner(sandbox, body, files=["calc.py"], start={"calc.py": ""}, hidden=hidden, reference={"calc.py": RIGHT})
    assert found.judge(Delivery({"calc.py": code})).verdict == verdict
