"""Nothing is lost, and nothing is mixed in."""

import json
import os
import signal
import threading
from collections import Counter

import pytest

from tests.support.scripted import LEVELS, error
from tests.support.suites import RIGHT, WRONG, Bench, blame, case_in, processes_with, wait_for

SLOW = RIGHT.replace("echo", "sleep 0.3; echo")


def script(request):
    solved = {"a": "low", "b": "medium", "c": None, "d": "low"}[case_in(request)]
    return SLOW if request["reasoning_effort"] == solved else WRONG


def laddered(bench, server, reply=script):
    bench.cases(*"abcd", family="realistic", series="small")
    bench.models({"m": server.add("m", reply, levels=LEVELS)})


def saved(bench):
    return list(bench.run.glob("trials/*/*/*/attempt-*/replies/reply-1.json"))


def xdist_worker(bench):
    """Not a child that the worker has just forked, which looks the same for a moment."""
    marked = processes_with(f"RUN_MARK={bench.folder}")
    return min(pid for pid, command in marked.items() if "exec(eval(" in command)


def asked(requests):
    return Counter((case_in(request), request["reasoning_effort"]) for request in requests)


def test_killed_at_five_moments_it_ends_as_an_unbroken_run_does(tmp_path, server):
    unbroken, broken = Bench(tmp_path / "unbroken"), Bench(tmp_path / "broken")
    for bench in (unbroken, broken):
        laddered(bench, server)
    unbroken.pytest()
    whole = asked(server.asked())
    server.requests.clear()
    moments = [
        (lambda: (broken.run / "run.json").exists(), []),
        (lambda: server.asked(), []),
        (lambda: len(saved(broken)) >= 2, ["-n", "2"]),
        (lambda: len(saved(broken)) >= 4, []),
        (lambda: len(list(broken.run.rglob("record.json"))) >= 3, []),
    ]
    broken.environment["RUN_MARK"] = str(tmp_path)
    for moment, arguments in [*moments, (None, [])]:
        replies = [(path.parts[-5], json.loads(path.read_text())["sent"]["reasoning_effort"]) for path in saved(broken)]
        before = len(server.asked())
        with broken.start(*arguments) as process:
            if moment:
                wait_for(moment)
                process.kill()
        wait_for(lambda: not processes_with(f"RUN_MARK={tmp_path}"))
        assert not set(replies) & set(asked(server.asked()[before:]))
        if moment is moments[2][0]:
            assert broken.rows()["m"]["planned"] == 4
            assert broken.stagebench("gate", broken.run).status == 4

    def results(bench):
        return [(r["case"], r["solved_level"], [a["verdict"] for a in r["attempts"]]) for r in bench.records()]

    assert results(broken) == results(unbroken)
    assert set(asked(server.asked())) == set(whole)


@pytest.mark.parametrize("arguments", [[], ["-n", "2"]])
def test_an_interrupted_item_is_never_a_pass(bench, server, arguments):
    go_on = threading.Event()
    laddered(bench, server, lambda request: RIGHT if case_in(request) == "a" or go_on.wait(60) else WRONG)
    with bench.start(*arguments) as process:
        wait_for(lambda: any(case_in(request) != "a" for request in server.asked()))
        assert "in use by another run" in bench.pytest().stderr
        process.send_signal(signal.SIGINT)
    go_on.set()
    report = bench.report()
    assert (process.returncode, report["summary"]["total"]) == (2, 4)
    for test in report["tests"]:
        record = test["metadata"]["stagebench"]
        assert record["case"] == "a" or (test["outcome"], record["verdict"]) == ("error", "unmeasured")
    assert bench.pytest().status == 0


def test_a_crashed_worker_loses_nothing(bench, server):
    bench.cases(*"abcd")
    stuck = RIGHT.replace("echo", "sleep 1; echo")
    bench.models({"m": server.add("m", lambda request: stuck if case_in(request) == "a" else RIGHT)})
    bench.environment["RUN_MARK"] = str(bench.folder)
    with bench.start("-n", "1") as process:
        wait_for(lambda: saved(bench))
        worker = xdist_worker(bench)
        os.kill(worker, signal.SIGKILL)
    assert [test["outcome"] for test in bench.report()["tests"]] == ["passed"] * 4
    assert (process.returncode, len(server.asked())) == (0, 4)


def test_a_case_that_crashes_every_worker_is_unmeasured(bench, server):
    bench.cases("a")
    crash = (
        "\n    if any(text == 'echo 4\\n' for text in delivery.files.values()):\n        os._exit(1)\n    judge.accept"
    )
    body = (bench.folder / "bench_tests/test_tiny.py").read_text()
    bench.write("bench_tests/test_tiny.py", "import os\n" + body.replace("\n    judge.accept", crash))
    bench.models({"m": server.add("m", WRONG)})
    assert bench.pytest("-n", "1").status == 1
    assert blame(bench.attempt(case="a")) == ("unmeasured", "instrument", "worker_lost")
    assert len(server.asked()) == 1


def test_a_full_disk_stops_the_run_and_loses_nothing(bench, server):
    bench.cases(*"abcd")
    bench.models({"m": server.add("m", RIGHT + " ".join(map(str, range(11_900))))})
    bench.run.mkdir()
    small = ["bwrap", "--dev-bind", "/", "/", "--size", "262144", "--tmpfs", bench.run]
    then_copy = f'"$@"; status=$?; cp -r {bench.run} {bench.folder}/kept; exit $status'
    done = bench.execute([*small, "sh", "-c", then_copy, "sh", *bench.command()])
    assert done.status != 0
    assert "No space left on device" in done.output
    assert "Traceback" not in done.output
    bench.run = bench.folder / "kept"
    kept, before = len(saved(bench)), len(server.asked())
    assert 1 <= kept <= before < 4
    assert bench.pytest().status == 0
    assert len(server.asked()) == before + 4 - kept


def test_only_what_was_unmeasured_is_tried_again_and_the_report_stays_whole(bench, server):
    bench.cases("a", "b", "c")
    bench.models({"m": server.add("m", lambda r: error(500, "down") if case_in(r) == "b" else WRONG, retries=0)})
    bench.pytest()
    server.models["m"] = RIGHT
    server.requests.clear()
    bench.pytest("--case", "b", "--case", "c")
    assert [case_in(request) for request in server.requests] == ["b"]
    assert list(bench.verdicts().values()) == ["failed", "passed", "failed"]


def test_a_change_is_refused_by_name(bench, server):
    bench.cases("a")
    bench.models({"m": server.add("m", RIGHT)})
    bench.pytest()
    stored = bench.report()
    bench.models({"m": server.add("m", RIGHT, sampling={"temperature": 0.5})})
    bench.cases("a", task="triple it")
    done = bench.pytest()
    assert "the model m changed its sampling" in done.stderr
    assert "the case a changed its prompt" in done.stderr
    assert (done.status, len(server.asked()), bench.report()) == (4, 1, stored)


def test_rejudge_needs_no_model_and_keeps_the_earlier_verdicts(bench, server):
    bench.cases("a", probe=2)
    bench.models({"lucky": server.add("lucky", WRONG), "right": server.add("right", RIGHT)})
    assert bench.pytest().status == 0
    bench.cases("a", probe=21)
    assert "changed its judge" in bench.pytest().stderr
    server.requests.clear()
    done = bench.stagebench("rejudge", bench.run, "--sandbox", "bwrap")
    assert "lucky a #1: was passed at level default, is now failed at others" in done.stdout
    assert "2 trials were judged again, and 1 changed" in done.stdout
    (record,) = bench.records(model="lucky")
    assert (done.status, record["verdict"], record["earlier_verdicts"]) == (0, "failed", ["passed"])
    assert json.loads(next(bench.run.glob("trials/lucky/a/*/earlier-1.json")).read_text())["verdict"] == "passed"
    assert (bench.pytest().status, server.requests) == (1, [])

    bench.cases("a", task="triple it")
    done = bench.stagebench("rejudge", bench.run, "--sandbox", "bwrap")
    assert (done.status, "its prompt has changed" in done.stdout) == (1, True)


def test_a_defective_case_is_excluded_in_the_open(bench, server):
    bench.cases("a", "b")
    bench.models({"m": server.add("m", lambda request: RIGHT if case_in(request) == "a" else WRONG)})
    bench.pytest()
    assert bench.stagebench("defect", bench.run, "b", "--reason", "two answers are right").status == 0
    assert {"planned": 2, "judged": 1, "excluded": 1, "pass_rate": 1}.items() <= bench.rows()["m"].items()
    assert "two answers are right" in (bench.run / "report.md").read_text()
    bench.stagebench("defect", bench.run, "b", "--undo")
    assert bench.rows()["m"]["pass_rate"] == 0.5


def test_a_newer_format_is_refused(bench, server):
    bench.cases("a")
    bench.models({"m": server.add("m", RIGHT)})
    bench.write("run/run.json", '{"format": 99}')
    for done in (bench.pytest(), bench.stagebench("report", bench.run), bench.stagebench("rejudge", bench.run)):
        assert (done.status in (2, 4), "has format version 99" in done.stderr) == (True, True)


def test_a_reply_in_flight_outlives_its_worker(bench, server):
    go_on = threading.Event()
    bench.cases("a", "b")
    bench.models({"m": server.add("m", lambda request: go_on.wait(60) and RIGHT)})
    bench.environment["RUN_MARK"] = str(bench.folder)
    with bench.start("-n", "1"):
        wait_for(server.asked)
        worker = xdist_worker(bench)
        os.kill(worker, signal.SIGKILL)
        wait_for(lambda: list(bench.run.rglob("record.json")))
        go_on.set()
    assert (bench.pytest().status, len(server.asked()), server.most_in_flight) == (0, 2, 1)
