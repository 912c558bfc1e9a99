"""`stagebench choose`, through real pytest and real sandboxes, with scripted models."""

import json
import random
import subprocess
import sys
from collections import Counter

import pytest

from tests.soak import KINDS, soak
from tests.support.repositories import fixed_half
from tests.support.suites import RIGHT, ROOT, WRONG, case_in, wait_for
from tests.support.weights import write_gguf


def scripted(bench, server, count, **rates):
    def model(name):
        return lambda request: RIGHT if random.Random(name + case_in(request)).random() < rates[name] else WRONG

    bench.many_cases(count)
    bench.models({name: server.add(name, model(name)) for name in rates})


def choose(bench, *options):
    return bench.stagebench("choose", "--run-dir", bench.run, "--sandbox=bwrap", *options)


def test_it_picks_rightly_among_400_cases_survives_a_kill_and_asks_for_nothing_twice(bench, server):
    scripted(bench, server, 400, weak=0.15, strong=0.75, fair=0.45)
    words = [sys.executable, "-m", "stagebench", "choose", "--run-dir", bench.run, "--sandbox=bwrap"]
    with subprocess.Popen(words, cwd=bench.cwd, env=bench.environment, stdout=subprocess.DEVNULL) as first:
        wait_for(lambda: len(server.asked()) > 25, 120)
        first.kill()
    wait_for(lambda: server.in_flight == 0)
    saved = {(path.parts[-6], path.parts[-5]) for path in bench.run.rglob("reply-1.json")}
    assert len(saved) > 20
    server.requests.clear()

    done = choose(bench, "--json")
    answer = done.json()
    assert (done.status, answer["pick"], answer["certified"], answer["margin"]) == (0, "strong", True, 10), done.stderr
    asked = Counter((request["model"], case_in(request)) for request in server.asked())
    assert set(asked.values()) == {1}
    assert not saved & asked.keys()
    verdicts = Counter(bench.verdicts().values())
    assert verdicts.keys() == {"passed", "failed", "not_needed"}
    assert verdicts["not_needed"] > 900
    assert bench.stagebench("gate", bench.run, "--min-pass-rate=0.5", "--model=strong").status == 0
    assert bench.stagebench("compare", bench.run, "weak", "strong", "--json").json()["winner"] == "strong"
    assert json.loads((bench.run / "results.json").read_text())["answer"] == answer

    server.requests.clear()
    again = choose(bench, "-n0")
    assert server.requests == []
    assert "Use strong." in again.stdout
    assert "Certified." in again.stdout
    assert len(again.stdout.splitlines()) < 30


@pytest.mark.provisioned
def test_a_bad_night_ends_as_a_calm_one_does(tmp_path):
    wrong, summary = soak(tmp_path, cases=6, faults=len(KINDS), seed=1, longest_outage=2)
    assert wrong == [], summary


def test_a_small_suite_still_gets_a_pick_and_says_what_would_settle_it(bench, server):
    scripted(bench, server, 8, fair=0.4, strong=0.8)
    done = choose(bench, "-n0")
    assert done.status == 0
    assert "The suite is small" in done.stdout
    ending = " ".join(done.stdout.split())
    assert "Use strong." in ending
    assert "not certified" in ending.lower()
    assert "more cases" in ending
    assert "stagebench generate" in ending.partition("Use strong.")[2]
    assert bench.stagebench("rejudge", bench.run, "--sandbox=bwrap", "--json").json()["changes"] == []


def test_a_model_that_cannot_be_reached_has_not_lost(bench, server):
    scripted(bench, server, 60, weak=0, strong=1)
    bench.write(
        "models.toml",
        (bench.folder / "models.toml").read_text()
        + f'down = {{ base_url = "{server.url}", model = "down", retries = 0 }}\n',
    )
    answer = choose(bench, "--json").json()
    assert (answer["pick"], answer["certified"]) == ("strong", False)
    assert answer["unmeasured"].keys() == {"down"}


def test_the_hours_bound_it_and_a_plain_run_can_finish_the_rest(bench, server):
    scripted(bench, server, 3, a=1, b=0)
    done = choose(bench, "--hours", "1e-9", "--json")
    assert (done.status, done.json()["pick"], server.asked()) == (1, None, [])
    assert "The time is up" in done.stderr
    done = bench.stagebench("run", "--run-dir", bench.run, "--sandbox=bwrap")
    assert set(bench.verdicts().values()) == {"passed", "failed"}
    assert "Use a." in done.stdout
    assert "3 failed" not in done.stdout
    assert len(done.stdout.splitlines()) < 30


def test_one_command_goes_from_a_repository_to_a_pick(shipped, server):
    repo = fixed_half(shipped.folder / "calc")
    replies = {"right": "FUNCTION: calc.py::half\n```\ndef half(n):\n    return n / 2\n```\n", "silent": "No."}
    shipped.models({name: server.add(name, reply, cases=["csv-contacts"]) for name, reply in replies.items()})
    options = "--repo", repo.path, "--models", shipped.folder / "models.toml", "--json"
    done = choose(shipped, *options, "--minutes=5")
    assert (done.status, "--minutes" in done.stderr, shipped.run.exists()) == (2, True, False), done.output
    done = choose(shipped, *options, "--max-cases=9", "-n2")
    assert done.json()["pick"] == "right", done.stderr
    verdicts = shipped.verdicts()
    assert shipped.stagebench("rejudge", shipped.run, "--sandbox=bwrap").status == 0
    assert shipped.stagebench("run", "--run-dir", shipped.run, "--sandbox=bwrap", *options[2:4]).status == 0
    assert shipped.verdicts() == verdicts
    assert "Running the tests at HEAD" not in choose(shipped, *options).stderr

    shipped.cwd = repo.path  # in no suite, so the models are those of the suite that has the cases
    (shipped.folder / "models.toml").replace(shipped.run / "suite/models.toml")
    shipped.run, into = shipped.folder / "another", shipped.run / "suite"
    assert choose(shipped, "--repo=.", "--into", into, "--json").json()["pick"] == "right"


@pytest.mark.parametrize(
    ("entry", "options", "words"),
    [
        ({"choose": {"slots": 2}}, ["--prefer=speed"], "different slots"),
        ({"base_url": "http://127.1:1/v1"}, ["--prefer=cost"], "has no price"),
        ({}, ["--service=redis"], "for --repo"),
        ({}, ["--family=nope"], 'no family "nope"'),
    ],
)
def test_what_cannot_work_is_refused_before_any_request(bench, server, entry, options, words):
    bench.cases("a")
    bench.models({"a": server.add("a", RIGHT), "b": server.add("b", RIGHT, **entry)})
    done = choose(bench, *options)
    assert (done.status, server.requests) == (2, [])
    assert words in done.stderr


def test_two_models_take_turns_on_one_rig_and_slots_are_recorded(bench):
    bench.many_cases(50)
    bench.write("llama-server", f'#!/bin/sh\nexec {sys.executable} {ROOT}/tests/support/scripted_llama.py "$@"\n')
    (bench.folder / "llama-server").chmod(0o755)
    for name, parity in (("even", 0), ("odd", 1)):
        replies = {f"Case c{n}:": RIGHT if n % 2 == parity else WRONG for n in range(50)}
        bench.write(f"{name}.json", json.dumps({"load": 0, "reply": 0.2, "replies": replies}))
    entries = {
        name: {"gguf": str(write_gguf(bench.folder / f"{name}.gguf")), "context": 4096} for name in ("even", "odd")
    }
    entries["odd"]["choose"] = {"slots": 2, "reuse_prefix": True}
    bench.models(entries, rig={"llama_server": "llama-server"})
    done = choose(bench, "-n3")
    assert set(bench.verdicts().values()) == {"passed", "failed"}, done.output
    servings = {name: model["serving"] for name, model in bench.manifest()["models"].items()}
    assert 3 <= sum(len(serving["load_seconds"]) for serving in servings.values()) <= 6
    assert "--ctx-size 8192 --parallel 2" in " ".join(servings["odd"]["arguments"])
    assert [serving["prompt_cache"] for serving in servings.values()] == [False, True]
    assert "not comparable" in (bench.run / "report.md").read_text()
    assert "changed its choose" in bench.pytest().stderr
