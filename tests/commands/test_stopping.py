"""Ctrl-C and kills, for each long command."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from stagebench.cases.marker import UNVERIFIED
from stagebench.store.layout import PYTEST_REPORT, REPORTS
from tests.support.managed import managed_model, managed_rig
from tests.support.repositories import fixed_half
from tests.support.scripted import error, text_of, well_behaved
from tests.support.suites import RIGHT, case_in, processes_with, wait_for

GO_ON = "Stopped. Run the same command again to go on."


def interrupt(bench, arguments, moment, number=signal.SIGINT):
    """Gives what it printed, having checked that it stopped well and left no process."""
    bench.environment["STOP_MARK"] = str(bench.folder)
    with bench.start_stagebench(*arguments, "--sandbox=bwrap", stdout=subprocess.PIPE) as process:
        try:
            wait_for(lambda: moment() or process.poll() is not None)
            began = time.monotonic()
            os.killpg(process.pid, number)
            said = process.communicate(timeout=30)[0]
        finally:
            process.kill()
    assert time.monotonic() - began < 5
    assert process.returncode == 130, said
    assert "Traceback" not in said
    assert "KeyboardInterrupt" not in said
    assert said.count("Stopped.") == 1
    wait_for(lambda: not processes_with(f"STOP_MARK={bench.folder}"), 10)
    return said.splitlines()[-1]


def lineage(pid, ancestor):
    """From the ancestor's child down to this process."""
    if pid == ancestor:
        return []
    return [*lineage(int(re.search(r"PPid:\t(\d+)", Path(f"/proc/{pid}/status").read_text())[1]), ancestor), pid]


@pytest.fixture
def go_on():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def nap():
    """A command for judged code to hang in, and a way to see that it does."""
    seconds = f"59.{os.getpid()}"
    return f"sleep {seconds}", lambda: processes_with(f"sleep\0{seconds}")


@pytest.mark.parametrize(("command", "workers"), [("run", "-n2"), ("choose", "-n0")])
def test_in_the_compatibility_check(bench, server, go_on, command, workers):
    def check(request):
        if "code word" in text_of(request):
            go_on.wait(60)
        return well_behaved(request)

    bench.cases("a")
    bench.models({"m": server.add("m", RIGHT, check)})
    arguments = command, "--run-dir", bench.run, workers
    assert interrupt(bench, arguments, lambda: len(server.requests) > 1) == GO_ON
    assert (bench.run / PYTEST_REPORT).exists()
    assert bench.manifest()["models"]["m"]["serving"]["compatibility"] is None
    go_on.set()
    assert bench.stagebench(*arguments, "-n0", "--sandbox=bwrap").status == 0
    assert json.loads((bench.run / "results.json").read_text())["answer"]["provisional"] == []


def test_while_a_model_loads_and_with_no_run_folder_named(bench, server):
    bench.cases("a")
    bench.models({"m": managed_model(bench, server, "m", RIGHT)}, rig=managed_rig(bench, server))
    polls = []
    server.documents["/health"] = lambda _: polls.append(1) or error(503, "loading")
    line = interrupt(bench, ["run", "-n1"], lambda: polls, signal.SIGTERM)
    (folder,) = (bench.folder / "reports/runs").iterdir()
    assert line == f"Stopped. To go on, run the same command with --run-dir {folder}"
    assert (folder / PYTEST_REPORT).exists()


def test_while_its_workers_start(bench):
    bench.cases("a", "b")

    def workers():
        return [line for line in processes_with(f"STOP_MARK={bench.folder}").values() if "exec(eval(" in line]

    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("verify has no workers on one core")
    assert interrupt(bench, ["verify", "--afresh"], workers) == GO_ON


@pytest.mark.parametrize("command", ["mine", "generate"])
def test_while_a_repositorys_tests_run(bench, nap, command):
    repo = fixed_half(bench.folder / "calc", tests=f"\ndef test_slow():\n    import os\n    os.system({nap[0]!r})\n")
    assert interrupt(bench, [command, repo.path, "--into", bench.folder / "suite"], nap[1]) == GO_ON


def test_an_import_that_is_stopped_or_loses_its_sandbox_settles_no_case(bench, nap):
    row = {
        "task_id": "HumanEval/0",
        "entry_point": "one",
        "prompt": 'def one():\n    """One."""\n',
        "canonical_solution": f"    import os\n    os.system({nap[0]!r})\n    return 1\n",
        "test": "def check(candidate):\n    assert candidate() == 1\n",
    }
    bench.write("set.jsonl", json.dumps(row))
    arguments = "import", "humaneval", "set.jsonl", "--into", "."
    assert interrupt(bench, arguments, nap[1]) == GO_ON
    wait_for(lambda: not nap[1]())
    with bench.start_stagebench(*arguments, "--sandbox=bwrap", stdout=subprocess.PIPE) as process:
        for pid in lineage(min(wait_for(nap[1])), process.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        assert "Run the same command again to verify them" in process.stdout.read()
    assert process.returncode == 1
    assert bench.stagebench("cases", "--json").json()[0]["defective"] == UNVERIFIED


def test_a_tuning(bench, server, go_on):
    bench.cases(*(f"c{number}" for number in range(12)))
    bench.models({"m": server.add("m", lambda request: go_on.wait(60) and RIGHT)})
    assert interrupt(bench, ["tune", "guidance", "--model=m", "--run-dir", bench.run], server.asked) == GO_ON
    assert json.loads((bench.run / "decision.json").read_text())["outcome"] == "interrupted"


@pytest.mark.parametrize(
    "work",
    [
        "try:\n        wait()\n    except KeyboardInterrupt:\n        time.sleep(60)",
        "try:\n        wait()\n    except KeyboardInterrupt:\n        raise ValueError",
        "threading.Thread(target=time.sleep, args=[60]).start()\n    wait()",
    ],
    ids=["swallowed", "turned into an error", "a thread goes on"],
)
def test_whatever_the_command_makes_of_it(work):
    program = (
        "import os, signal, threading, time\nfrom stagebench.commands.stopping import stoppable\n"
        "signal.signal(signal.SIGINT, signal.SIG_DFL)\n"
        "def wait():\n    os.kill(os.getpid(), signal.SIGINT)\n    time.sleep(60)\n"
        f"with stoppable():\n    {work}\n"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=20)
    assert (done.returncode, done.stdout, done.stderr) == (130, f"{GO_ON}\n", "")


def test_no_report_outlives_the_results_that_it_was_made_from(bench, server, go_on):
    def reports():
        return [name for name in (*REPORTS, PYTEST_REPORT) if (bench.run / name).exists()]

    bench.cases("a", "b")
    bench.models({"m": server.add("m", lambda request: (case_in(request) == "a" or go_on.wait(60)) and RIGHT)})
    assert bench.stagebench("run", "--run-dir", bench.run, "--sandbox=bwrap", "-n0", "--case=a").status == 0
    assert bench.stagebench("defect", bench.run, "nope", "--reason=x").status == 2
    assert len(reports()) == 5
    assert bench.stagebench("defect", bench.run, "a", "--reason=x").status == 0
    assert reports() == [PYTEST_REPORT]
    assert bench.stagebench("report", bench.run).status == 0
    with bench.start() as process:
        wait_for(lambda: len(server.asked()) == 2)
        process.kill()
    assert reports() == []
