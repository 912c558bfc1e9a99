"""Team mode, with scripted models over loopback HTTP."""

import json
import re

from stagebench import read_delivery
from stagebench.cases.material import read_tree
from stagebench.deliveries.formats import file_blocks
from tests.support.scripted import Say, error
from tests.support.suites import RIGHT, ROOT, WRONG, blame


def team(files, repaired=None, wrap=json.dumps, build_seconds=0):
    def script(request):
        part = [
            m["content"] for m in request["messages"] if "could not be used" not in m["content"] and m["role"] == "user"
        ]
        part = part[-1].rpartition("</job>")[2]
        if "You are a builder" in part:
            own = re.search(r"in the job's format: (.*)", part)[1].split(", ")
            return Say(file_blocks({path: files[path] for path in own}), seconds=build_seconds)
        if "You are the repairer" in part or "As the integrator" in part:
            return repaired if "repairer" in part else "NO CHANGES"
        paths, finding = (
            list(files),
            {"severity": "blocker", "file": "double.sh", "description": "It ignores its input."},
        )
        answers = {
            "You are the coordinator": {"steps": ["write it"], "risks": []},
            "You are the integrator": {
                "subtasks": [{"files": p, "instructions": ""} for p in (paths[::2], paths[1::2]) if p]
            },
            "You are the reviewer": {"findings": [finding] * bool(repaired), "repair": bool(repaired)},
            "As the coordinator": {"accept": True, "reason": "It looks finished."},
        }
        return wrap(next(answer for words, answer in answers.items() if words in part))

    return script


def test_a_team_accepts_an_empty_skeleton_and_the_judge_stops_it(shipped, server):
    skeleton = dict.fromkeys(read_tree(ROOT / "repos/loan-schedules/reference"), "")
    shipped.models({"m": server.add("m", team(skeleton, build_seconds=0.5))})
    shipped.pytest("--probe", "team", "--case", "loan-schedules", "--case", "csv-contacts", mark="probe")
    attempt = shipped.attempt(mode="probe")
    assert attempt["team"]["phases"] == ["plan", "decompose", "build", "integrate", "review", "decide"]
    assert attempt["team"]["accepted"] is True
    assert (attempt["verdict"], attempt["failed_stage"]) == ("failed", "compile")
    assert (server.most_in_flight, attempt["team"]["combined_tokens_per_second"] > 0) == (2, True)
    assert not any("You are the repairer" in request["messages"][-1]["content"] for request in server.asked())
    assert [len(request["messages"]) for request in server.asked()] == [1, 1, 1, 1, 3, 1, 3]


def test_repair_decoding_and_the_same_model_alone(bench, server):
    bench.cases("a", family="existing")
    wrong, right = (read_delivery(reply, ["double.sh"]).recovered for reply in (WRONG, RIGHT))
    untidy = team(right, wrap=lambda answer: f"Sure!\n```json\n{json.dumps(answer)[:-1]},}}\n```")
    bench.models({name: server.add(name, WRONG) for name in ("repairs", "untidy", "rambles")})
    bench.pytest()
    server.models |= {"repairs": team(wrong, repaired=RIGHT), "untidy": untidy, "rambles": "Let me think."}
    server.requests.clear()
    bench.pytest("--probe", "team", "--constrained", "-n", "2", mark="probe")
    attempts = {name: bench.attempt(model=name, mode="probe") for name in server.models}
    counts = {
        name: [a["team"][f"undecodable_{when}_repair"] for when in ("before", "after")] for name, a in attempts.items()
    }
    assert counts == {"repairs": [0, 0], "untidy": [4, 0], "rambles": [2, 2]}
    assert (attempts["repairs"]["verdict"], attempts["untidy"]["verdict"]) == ("passed", "passed")
    assert (blame(attempts["rambles"]), attempts["rambles"]["team"]["phases"]) == (
        ("failed", "format", "undecodable"),
        [],
    )
    assert server.asked("repairs")[0]["response_format"]["json_schema"]["schema"]["required"] == ["steps", "risks"]
    assert {row["passed"] for row in bench.rows().values()} == {0}
    assert (
        "| repairs | existing | constrained | 7.0/7 | 1 of 1 | 1 of 1 | 0 of 1 |"
        in (bench.run / "report.md").read_text()
    )
    assert "one after the other" in bench.pytest("--probe", "team", mark="official or probe").stderr


def test_no_decision_is_not_a_rejection_and_only_a_second_try_has_the_schema(bench, server):
    bench.cases("a", family="existing")
    works = team(read_delivery(RIGHT, ["double.sh"]).recovered)

    def deciding(free, held=None):
        def script(request):
            if not any("decide whether to accept" in message["content"] for message in request["messages"]):
                return works(request)
            return held if "response_format" in request else free

        return script

    scripts = {
        "rejects": deciding('{"accept": false, "reason": null}'),
        "needs-schema": deciding("Success!", '{"accept": true, "reason": ""}'),
        "unreadable": deciding("Success!", error(400, "response_format is not supported")),
    }
    bench.models({name: server.add(name, script) for name, script in scripts.items()})
    bench.pytest("--probe", "team", mark="probe")
    bench.stagebench("report", bench.run)
    report = (bench.run / "report.md").read_text()
    assert "| rejects | existing | free | 6.0/6 | 0 of 1 | 1 of 1 |" in report
    assert "| needs-schema | existing | free | 6.0/6 | 1 of 1 | 1 of 1 |" in report
    assert "| unreadable | existing | free | 5.0/6 | no decision in 1 | 1 of 1 |" in report
    assert ["response_format" in request for request in server.asked("unreadable")][-4:] == [False, False, True, False]
