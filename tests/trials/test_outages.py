"""Whole runs under faults of their servers."""

import os
import signal
import time

import pytest

from stagebench.serving.llama_process import free_port
from tests.support.managed import managed_model, managed_rig, managed_servers
from tests.support.scripted import error, well_behaved
from tests.support.suites import RIGHT, blame, case_in


def notes(bench, name):
    return " ".join(bench.manifest()["models"][name]["serving"]["notes"])


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_others_work_during_an_outage_and_each_trial_is_reported_once(bench, server, workers):
    def is_out():
        return bool(server.asked("first")) and len(server.asked("second")) < 3

    def answering(answer):
        return lambda request: error(503, "down") if is_out() else answer(request)

    bench.cases("a", "b", "c")
    first = server.add("first", answering(lambda request: RIGHT), answering(well_behaved), retries=1)
    bench.models({"first": first, "second": server.add("second", RIGHT)})
    done = bench.pytest(workers, "-x")
    assert done.status == 0, done.output
    assert " 6 passed in " in done.stdout
    assert "first is paused, and its server is waited for up to 900 s" in done.stdout
    assert set(bench.verdicts().values()) == {"passed"}
    assert "its server failed for" in notes(bench, "first")


def test_what_waiting_cannot_cure_ends_unmeasured_with_its_cause(bench, server):
    def gone(answer):
        return lambda request: error(502, "gone") if server.asked("gone") else answer(request)

    bench.cases("a", "b", "c")
    bench.models({
        "absent": {"base_url": f"http://127.0.0.1:{free_port()}/v1", "model": "absent", "retries": 1},
        "gone": server.add("gone", gone(lambda request: RIGHT), gone(well_behaved), retries=1, outage_seconds=2),
        "fussy": server.add("fussy", lambda r: error(500, "oops") if case_in(r) == "a" else RIGHT, retries=1),
    })  # fmt: skip
    began, done = time.monotonic(), bench.pytest()
    assert time.monotonic() - began < 90
    assert "absent is asked no more, since its server cannot be reached" in done.stdout
    causes = {
        name: [r["attempts"][-1]["cause"] for r in bench.records(model=name)] for name in ("absent", "gone", "fussy")
    }
    assert causes == {"absent": ["connection"] * 3, "gone": ["http_502"] * 3, "fussy": ["http_500", None, None]}
    assert " 2 passed, 7 errors in " in done.stdout


def test_a_managed_server_is_restarted_however_often_it_dies_and_though_a_load_fails(bench, server):
    program, killed = bench.folder / "llama-server", set()

    def reply(request):
        if (case := case_in(request)) not in killed:
            killed.add(case)
            if case == "e":
                program.write_text(program.read_text().replace("exec", f"mkdir {program}.failed && exit 1\nexec"))
            os.kill(*managed_servers(server), signal.SIGKILL)
        return RIGHT

    bench.cases(*"abcde")
    bench.models({"m": managed_model(bench, server, "m", reply, retries=1)}, rig=managed_rig(bench, server))
    done = bench.pytest()
    assert done.status == 0, done.output
    assert program.with_suffix(".failed").exists()
    assert "ended in the middle of its work (time 5), and is restarted" in notes(bench, "m")


def test_a_server_that_every_prompt_ends_is_given_up(bench, server):
    def reply(request):
        os.kill(*managed_servers(server), signal.SIGKILL)
        return RIGHT

    bench.cases(*"abcdef")
    bench.models({"m": managed_model(bench, server, "m", reply, retries=0)}, rig=managed_rig(bench, server))
    bench.pytest()
    assert blame(bench.attempt(case="f")) == ("unmeasured", "instrument", "server_died")
    assert len(server.asked()) == 4
