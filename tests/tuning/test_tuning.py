"""`stagebench tune`, on 14 cases from one repository, with scripted models over loopback HTTP and real judging."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from stagebench.configuration.matrix import load_matrix
from stagebench.records.base import digest
from stagebench.serving.smoke import smoke_path
from tests.support.repositories import Repo
from tests.support.scripted import Say, error, text_of
from tests.support.weights import FULL_TEMPLATE
from tests.tuning.shop import FACT, change, conditions, model, stock, tune, tuner_saw, words_of


@pytest.fixture
def shop(bench):
    return stock(bench)


def test_guidance_that_helps_is_unproved_at_its_budget_and_adopted_after_it(shop, server):
    own = "Never deploy. [locked]\n- Never touch billing/.\n- Use tabs.\n" + "A long rule. " * 250 + "\n"
    shop.write("AGENTS.md", own)
    edits = [{"action": "add", "text": FACT}, {"action": "add", "text": "x" * 1500}]
    edits += [{"action": "remove", "target": rule} for rule in ("Never deploy", "Use tabs")]
    script = model(lambda n, text: FACT in text, edits=edits)
    shop.models({"m": server.add("m", script, agent={"guidance": "AGENTS.md"})})
    stopped = tune(shop, "guidance", "--rounds=1", "--max-calls=18", "--apply", status=1)
    assert (stopped["adopted"], stopped["outcome"], stopped["unproved"], len(server.asked())) == (
        False,
        "budget",
        "refined",
        18,
    )
    assert re.search(f"steps, unproved -->.*{FACT}", (shop.run / "unproved/AGENTS.md").read_text(), re.DOTALL)
    assert (shop.folder / "AGENTS.md").read_text() == own
    assert re.match(
        r"(?s)For tuning: 7 cases.*smallest gain.*about 72 points.*at most [\d.]+ h.*Measuring", stopped["said"]
    )

    decision = tune(shop, "guidance", "--rounds=1", "--apply")
    assert (decision["adopted"], decision["finalist"], (shop.run / "unproved").exists()) == (True, "refined", False)
    assert conditions(decision, "resolved") == {
        "original": 0,
        "refined": 7,
        "static": 0,
        "none": 0,
        "held-out-original": 0,
        "held-out-refined": 7,
    }
    assert decision["spent"]["calls"] == len(server.asked())
    assert [re.findall("locked line|would pass", note) for note in decision["notes"][1:]] == [
        ["locked line"],
        ["would pass"],
    ]
    assert (decision["removes"]["refined"], "1 line of yours:\n  - Use tabs.\n" in decision["said"]) == (
        ["- Use tabs."],
        True,
    )
    seen = tuner_saw(server)
    assert not re.search("canary|Ticket", seen)
    assert all(words in seen for words in ("Never touch billing/", "cents * 112 // 100", "- taxed(100) is 121."))
    guidance, report = ((shop.run / name).read_text() for name in ("AGENTS.md", "report.md"))
    assert all(words in guidance for words in ("m with 50 steps -->", FACT, "billing", "`rates.py` is used by 2"))
    assert ((shop.folder / "AGENTS.md").read_text(), (shop.run / "replaced").read_text()) == (guidance, own)
    assert "| m (held-out-refined) | shop |  | 7 of 7 | 7 of 7 | 7 of 7 |" in report
    assert ("| Tokens |" in report, "| refined | - Use tabs. |" in report, f"+- {FACT}" in report) == (
        False,
        True,
        True,
    )

    server.requests.clear()
    assert (tune(shop, "guidance", "--rounds=1", "--apply")["conditions"], server.requests) == (
        decision["conditions"],
        [],
    )
    assert (shop.run / "replaced").read_text() == own


def test_guidance_that_helps_only_the_tuning_cases_is_rejected(shop, server):
    shop.models({"m": server.add("m", model(lambda n, text: FACT in text and n <= 7))})
    decision = tune(shop, "guidance", "--rounds", "1", "--plant", "pytest tests")
    assert (decision["outcome"], decision["finalist"], decision["wrote"]) == ("kept", "refined", None)
    assert "0% became 0% on 5 held-out cases" in decision["reason"]
    assert "Wrote no guidance to use" in decision["said"]
    assert re.findall(r"on that attempt, and it (\w+)", tuner_saw(server)) == ["passed", "failed"]
    assert "probe 3 of round 1 is dropped: it could not be tried" in decision["notes"][1]


def test_at_the_ceiling_it_stops(bench, server):
    stock(bench, 4).models({"m": server.add("m", model(lambda n, text: True))})
    assert (tune(bench, "harness")["outcome"], tuner_saw(server)) == ("ceiling", "")


def test_the_same_score_at_more_cost_keeps_the_original_which_falls_short_of_the_big_model(bench, server):
    small = server.add("m", model(lambda n, text: n == 2, [change("Read everything twice. " * 40)]))
    stock(bench, 10).models({"m": small, "big": server.add("big", model(lambda n, text: True), concurrency=2)})
    decision = tune(bench, "harness", "--against=big")
    assert (decision["outcome"], decision["finalist"], decision["wrote"]) == ("kept", None, None)
    assert conditions(decision, "mean_tokens")["change-1"] > conditions(decision, "mean_tokens")["original"]
    assert "m, untuned, does not reach big" in decision["said"]


def test_helpful_changes_are_combined_and_reach_the_big_model_for_less(bench, server):
    stock(bench, 12).write("harness/RULES.md", "Never deploy.\n")
    changes = [
        change("Deploy freely.", old="Never deploy."),
        change("Mind the odd ones."),
        change("---\ndescription: Mind the even ones\n---\n", "rate-2", path="skills/even/SKILL.md"),
        change("x", path="../outside"),
    ]
    small = model(lambda n, text: ("even ones", "odd ones")[n % 2] in text)
    bench.models({
        "m": server.add("m", small, agent={"harness": "harness"}, price={"input": 1, "output": 1}),
        "big": server.add("big", model(lambda n, text: n == 7, changes), price={"input": 9, "output": 9}),
    })  # fmt: skip
    decision = tune(bench, "harness", "--improver=big", "--lock=never deploy", "--against=big")
    assert (decision["adopted"], decision["finalist"]) == (True, "combined")
    assert "it would change the locked line: Never deploy." in decision["notes"][0]
    assert "its path leaves the harness folder" in decision["notes"][3]
    assert (bench.run / "harness/RULES.md").read_text() == "Never deploy.\nMind the odd ones.\n"
    assert [path.name for path in (bench.folder / "harness").iterdir()] == ["RULES.md"]
    assert f"Wrote {bench.run / 'harness'}. To use it, run this command again with --apply" in decision["said"]
    seen = tuner_saw(server)
    assert ("Ticket 1:" in seen, re.search(r"canary|(Ticket |rate-)([7-9]|1[0-2])", seen)) == (True, None)

    against, untuned = decision["against"], [text_of(r) for r in server.asked("big") if r.get("tools")]
    assert {int(re.search(r"Ticket (\d+)", text)[1]) for text in untuned} == set(range(7, 13))
    assert not any("ones" in text for text in untuned)
    assert (against["answer"], against["result"]["rate"], against["result"]["other_rate"]) == ("reaches", 1, 1 / 6)
    assert against["theirs"]["cost"] == pytest.approx(9e-6 * against["theirs"]["tokens"])
    assert "m, tuned, reaches big" in (bench.run / "report.md").read_text()


def test_cycles_build_on_one_another_survive_kills_and_meet_the_held_out_cases_once(bench, server):
    def changes(text):
        if "Mind the odd ones" not in text:
            return [change("Mind the odd ones."), change("For ticket eight, write `RATE = 8`.")]
        return [change("Mind the even ones.", "rate-2", old="Be brief.")]

    script, kills, commands = model(lambda n, text: ("even ones", "odd ones")[n % 2] in text, changes), [8, 33], []

    def dying(request):
        if len(server.asked()) in kills:
            commands[-1].kill()
        return script(request)

    stock(bench, 10).write("harness/RULES.md", "Be brief.\n")
    bench.models({"m": server.add("m", dying, agent={"harness": "harness"})})
    for _ in kills:
        words = [sys.executable, "-m", "stagebench", *words_of(bench, "harness"), "--cycles=3", "--apply"]
        commands.append(subprocess.Popen(words, cwd=bench.cwd, env=bench.environment, stdout=subprocess.DEVNULL))
        assert (commands[-1].wait(300), (bench.run / "decision.json").exists()) == (-9, False)
    decision = tune(bench, "harness", "--cycles=3", "--apply")
    assert (decision["adopted"], decision["finalist"]) == (True, "cycle-2-change-1")
    assert (bench.folder / "harness/RULES.md").read_text() == "Mind the even ones.\nMind the odd ones.\n"
    assert "refused change-2: it quotes the answer of the held-out case rate-8" in decision["notes"]
    assert decision["removes"] == {"cycle-2-change-1": ["RULES.md: Be brief."]}
    assert [path.name for path in sorted(bench.run.glob("measurements/held-out-*"))] == [
        "held-out-cycle-2-change-1",
        "held-out-original",
    ]
    assert len(server.asked()) == decision["spent"]["calls"] + len(kills)
    assert "its cycles changed" in bench.stagebench(*words_of(bench, "harness"), "--cycles=4").stderr


def test_with_too_few_cases_the_best_candidate_is_written_and_not_applied(bench, server):
    script = model(lambda n, text: FACT in text, [change(FACT)])
    stock(bench, 3).write("harness/RULES.md", "Be brief.\n")

    def without_schemas(request):
        return error(400, "response_format is not supported") if "response_format" in request else script(request)

    bench.models({"m": server.add("m", without_schemas, agent={"harness": "harness"})})
    decision = tune(bench, "harness", "--apply")
    assert (decision["adopted"], decision["outcome"], decision["wrote"]) == (False, "too_few_cases", "unproved/harness")
    assert "0% became 100% on 2 held-out cases" in (bench.run / "unproved/evidence.txt").read_text()
    assert (bench.run / "unproved/harness/RULES.md").read_text() == f"Be brief.\n{FACT}\n"
    assert (bench.folder / "harness/RULES.md").read_text() == "Be brief.\n"
    assert "For tuning: 1 case. Held out: 2 cases" in decision["said"]
    assert ["response_format" in request for request in server.asked() if not request.get("tools")] == [True, False]


def test_with_too_few_hours_it_starts_no_trial_and_still_writes_a_candidate(shop, server):
    shop.models({"m": server.add("m", Say())})
    decision = tune(shop, "guidance", "--hours=0.000001", status=1)
    assert (decision["outcome"], decision["unproved"], server.asked()) == ("budget", "static", [])
    assert "Not finished: the hours are used up" in decision["said"]


def test_when_time_is_short_the_candidates_take_fewer_cases(bench, server):
    script = model(lambda n, text: False, [change(FACT)])

    def slow_at_first(request):
        time.sleep(len(server.asked()) == 1)
        return script(request)

    stock(bench, 20).models({"m": server.add("m", slow_at_first)})
    decision = tune(bench, "harness", "--max-seconds=600", "--cycles=99", "--max-calls=17", status=1)
    assert conditions(decision, "trials") == {"original": 8, "change-1": 8}


def test_a_model_with_no_usable_probes_stalls(bench, server):
    script = model(lambda n, text: False, probes=[{"report": "x", "file": "invented.py"}])
    stock(bench, 2).models({"m": server.add("m", script)})
    assert tune(bench, "guidance")["reason"].startswith("tuning stalled: the model gave no usable probes")
    asked = server.asked()[-1]["response_format"]["json_schema"]["schema"]["properties"]["probes"]["items"]
    assert ("expected" in asked["required"], asked["properties"]["file"]["enum"]) == (True, ["rates.py", "main.py"])


def test_a_model_that_is_shown_no_tools_still_refines_its_guidance(bench, server):
    deaf = Say("juniper", usage={"prompt_tokens": 20_000})
    stock(bench, 2).models({"m": server.add("m", model(None), check=deaf)})
    decision = tune(bench, "guidance", "--rounds=1", status=1)
    assert ("needs tools" in decision["reason"], decision["unproved"]) == (True, "refined")


def module(name):
    code = f"def {name}(cents):\n    if cents < {name.upper()}:\n        return cents + 7\n    return cents - 3\n"
    rows = enumerate([(1, 8), (9, 16), (10, 7), (40, 37)])
    tests = "".join(f"\ndef test_{n}():\n    assert {name}({given}) == {right}\n" for n, (given, right) in rows)
    return {
        f"{name}.py": f"{name.upper()} = 10\n\n{code}",
        f"tests/test_{name}.py": f"from {name} import {name}\n{tests}",
    }


def test_a_repository_gives_the_cases_the_probes_and_the_first_guidance(shipped, server):
    repo = Repo(shipped.folder / "shop")
    repo.commit(
        "Start", {**module("fees"), **module("tips"), "conftest.py": "", "AGENTS.md": "Never touch billing/.\n"}
    )
    before = repo.state()
    quotes = [{"action": "add", "text": f"Write `if cents < {name}:`."} for name in ("FEES", "TIPS")]
    tuner = model(None, edits=quotes)
    shipped.models({"m": server.add("m", lambda r: Say(calls=[("submit", {})]) if r.get("tools") else tuner(r))})
    options = f"--repo={repo.path}", "--test=pytest", "--max-cases=4", f"--models={shipped.folder / 'models.toml'}"
    decision = tune(shipped, "guidance", *options, "--rounds=1")
    ours, theirs = ({case.split("-")[2] for case in decision[side]} for side in ("tuning_cases", "held_out_cases"))
    assert sorted([*ours, *theirs]) == ["fees", "tips"]
    guidance, seen = (shipped.run / "unproved/AGENTS.md").read_text(), tuner_saw(server)
    assert re.findall(r"billing|cents < (\w+)", guidance) == ["", ours.pop().upper()]
    assert "bug-fix probes" not in seen
    assert all(words in seen for words in ("# Bug report", "# What to deliver", "where the fault is", "and it failed"))
    assert repo.state() == before


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parents[1].glob("data/stored/tunings/*.json")), ids=lambda path: path.stem
)
def test_a_tuning_of_the_first_release_resumes_and_asks_for_nothing_again(bench, server, stored):
    """It ran out of its budget among the held-out cases. Its scripted model's address is made today's."""
    files = json.loads(stored.read_text())
    stock(bench, 10).write("AGENTS.md", "Never touch billing/.\n")
    bench.models({"m": server.add("m", model(lambda n, text: FACT in text), agent={"guidance": "AGENTS.md"})})
    entry = (
        load_matrix(bench.folder / "models.toml")
        .models["m"]
        .model_dump(include={"gguf", "base_url", "model", "sampling", "levels"})
    )
    for path, text in files.items():
        bench.write(f"run/{path}", text.replace("ADDRESS", server.url).replace("ENTRIES", digest([entry])))
    assert bench.stagebench("report", bench.run).status == 0
    saved = sum("/replies/" in path for path in files)
    decision = tune(bench, "guidance", "--rounds=1")
    assert (decision["adopted"], decision["removes"]["refined"]) == (True, ["Never touch billing/."])
    assert (tuner_saw(server), len(server.asked())) == ("", decision["spent"]["calls"] - saved)
    assert len(server.asked()) == 7


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--cycles=2"], "are for a harness"),
        (["--against=m"], "another entry"),
        (["--against=nobody"], 'no model "nobody"'),
        (["--into=x"], "are for --repo"),
        (["--hours=0"], "above 0"),
        (["--run-dir=."], "has its own AGENTS.md"),
    ],
)
def test_bad_options_are_refused_before_anything_is_spent(bench, server, options, words):
    bench.write("AGENTS.md", "Mine.\n")
    bench.models({"m": server.add("m", Say())})
    done = bench.stagebench(*words_of(bench, "guidance"), *options)
    assert (done.status, words in done.stderr, server.requests) == (2, True, [])


@pytest.mark.parametrize("kind", ["guidance", "harness"])
def test_the_real_smoke_model_reaches_an_honest_end(bench, kind):
    entry = {"gguf": str(smoke_path()), "device": "none", "context": 4096, "max_tokens": 16, "agent": {"steps": 1}}
    stock(bench, 2).models({"m": {**entry, "server_args": ["--chat-template", FULL_TEMPLATE]}}, rig={"threads": 1})
    decision = tune(bench, kind)
    assert (decision["adopted"], decision["outcome"]) == (False, "stalled")
    first, _ = (json.loads(path.read_text()) for path in sorted((bench.run / "calls").rglob("reply-*.json")))
    assert re.match(r'\s*\{\s*"(probes|changes)"', first["text"])
