"""`pytest -m official`, from the outside."""

import json
import sys

import pytest

from tests.support.scripted import LEVELS, Say, error
from tests.support.suites import RIGHT, ROOT, WRONG, blame, reference_reply


def right_at(level):
    return lambda request: RIGHT if request["reasoning_effort"] == level else WRONG


def test_ten_models_reproduce_the_source_reports_pattern(shipped, server):
    mutants = sorted(path.name for path in (ROOT / "repos/freight-quotes/mutants").iterdir())
    right = reference_reply("freight-quotes")

    def mutant(stage, number=0):
        return reference_reply("freight-quotes", [name for name in mutants if name.startswith(stage)][number])

    passed = ("passed", None, None)
    pattern = [
        (right, passed),
        (f"Here it is.\n\n{right}\nAll done.", passed),
        (Say(right, reasoning="Let me see."), passed),
        (mutant("web_tests"), ("failed", "web_tests", "model")),
        (mutant("web_tests", 1), ("failed", "web_tests", "model")),
        (mutant("behaviour"), ("failed", "behaviour", "model")),
        (mutant("compile"), ("failed", "compile", "model")),
        (right.replace("pub fn", "pub fun", 1), ("failed", "compile", "model")),
        (Say(reasoning="Hmm. " * 200, finish="length"), ("failed", "delivery", "limit")),
        ("I would start with the rate table.", ("failed", "delivery", "format")),
    ]
    shipped.models({f"m{n}": server.add(f"m{n}", reply) for n, (reply, _) in enumerate(pattern)})
    done = shipped.pytest("--case", "freight-quotes")
    attempts = [shipped.attempt(model=f"m{n}") for n in range(10)]
    assert [(a["verdict"], a["failed_stage"], a["failure_class"]) for a in attempts] == [want for _, want in pattern]
    assert [attempt["contract"] for attempt in attempts[8:]] == ["reasoning_exhausted", "no_files"]
    assert done.status == 1
    assert "error: expected one of" in done.stdout or "error: visibility" in done.stdout
    assert "Traceback" not in done.output
    assert "stagebench/judging" not in done.output
    assert server.asked("m0")[0]["messages"] == [
        {"role": "user", "content": shipped.stagebench("prompt", "freight-quotes").stdout}
    ]
    table = shipped.execute([sys.executable, "reports/report.py", shipped.run / "report.json"]).stdout
    assert "| m5 | freight-quotes | failed | 3/6 | behaviour | model (tests_failed) |" in table
    assert "Measurement sheet" in table
    assert "ruby-railties 2:7.2" in table


def test_verdicts_reach_pytest_and_everything_is_saved(bench, server):
    bench.cases("one")
    bench.models({
        "right": server.add("right", Say(RIGHT, reasoning="Twice."), system="Be brief.", instruction="<<{task}>>"),
        "org/wrong:7b": server.add("wrong", WRONG),
        "unclosed": server.add("unclosed", RIGHT.removesuffix("````\n")),
        "down": server.add("down", error(500, "down"), retries=1),
        "../odd": server.add("odd", "FILE: ../../../../../../escaped\n```\n\x1b[2J\0\n```\n"),
    })  # fmt: skip
    done = bench.pytest(f"--junitxml={bench.folder / 'junit.xml'}")
    outcomes = {test["metadata"]["stagebench"]["model"]: test["outcome"] for test in bench.report()["tests"]}
    assert list(outcomes.values()) == ["passed", "failed", "failed", "error", "failed"]
    assert "that is not 42" in done.stdout
    assert not list(bench.folder.parent.rglob("escaped"))

    (record,) = bench.records(model="right")
    assert {"schema": 1, "case": "one", "family": "team", "repetition": 1, "mode": "official"}.items() <= record.items()
    folder = bench.run / record["attempts"][0]["folder"]
    assert (folder / "reply.txt").read_text() == RIGHT
    assert (folder / "reasoning.txt").read_text() == "Twice."
    assert (folder / "prompt.txt").read_text().startswith("Be brief.\n\n<<Case one")
    assert (folder / "files/double.sh").read_text() == "echo $(($1 * 2))\n"
    assert "not 42" in (bench.run / bench.attempt(model="org/wrong:7b")["folder"] / "logs/others.log").read_text()

    unclosed = bench.attempt(model="unclosed")
    assert (*blame(unclosed), unclosed["code_verdict"]) == ("failed", "format", "unclosed_block", "passed")
    assert len(bench.attempt(model="down")["retries"]) == 1
    junit = (bench.folder / "junit.xml").read_text()
    assert '<property name="stage" value="others" /><property name="blame" value="model" />' in junit


def test_the_ladder(bench, server):
    bench.cases("climb", family="realistic", series="small")
    bench.cases("twice", file="test_hard.py", family="realistic", series="hard")
    bench.cases("flat", file="test_flat.py", family="existing")
    packaging = RIGHT.replace("FILE: double.sh", "**double.sh**")
    bench.models({
        "second": server.add("second", right_at("medium"), levels=LEVELS),
        "untidy": server.add("untidy", packaging, levels=LEVELS),
        "down": server.add("down", error(500, "down"), levels=LEVELS, retries=0),
    })  # fmt: skip
    bench.pytest("-n", "2")

    asked = [request for request in server.asked("second") if "Case climb" in request["messages"][0]["content"]]
    assert [request["reasoning_effort"] for request in asked] == ["low", "medium"]
    assert asked[0]["messages"] == asked[1]["messages"]
    (record,) = bench.records(model="second", case="climb")
    assert (record["verdict"], record["solved_level"]) == ("passed", "medium")
    assert record["tokens_to_solution"] == sum(attempt["completion_tokens"] for attempt in record["attempts"])

    hard = bench.records(model="second", case="twice")
    assert len({attempt["seed"] for record in hard for attempt in record["attempts"]}) == 4
    assert {attempt["max_tokens"] for record in hard for attempt in record["attempts"]} == {49152}
    assert [a["level"] for a in bench.records(model="second", case="flat")[0]["attempts"]] == ["low"]
    assert [a["code_verdict"] for a in bench.records(model="untidy", case="climb")[0]["attempts"]] == ["passed"] * 3
    assert len(bench.records(model="down", case="climb")[0]["attempts"]) == 1


def test_a_probe_stands_apart(bench, server):
    bench.cases("one")
    thinker = {"low": Say(WRONG, usage={"completion_tokens": 10}), "high": Say(RIGHT, usage={"completion_tokens": 120})}
    bench.models({"m": server.add("m", lambda request: thinker[request["reasoning_effort"]], levels=LEVELS)})
    bench.pytest()
    assert bench.pytest("--probe", "forced-reasoning", "--level", "high", mark="probe").status == 0
    assert [(record["mode"], record["verdict"]) for record in bench.records()] == [
        ("official", "failed"),
        ("probe", "passed"),
    ]
    assert (bench.rows()["m"]["passed"], bench.rows()["m"]["planned"]) == (0, 1)
    assert "| m | team | high | 1 of 1 | 0 of 1 | 1 of 1 | – | 12.0× |" in (bench.run / "report.md").read_text()


def test_a_broken_reference_costs_no_generation(bench, server):
    bench.cases("broken", reference="echo 5")
    bench.cases("shelved", file="test_shelved.py", defective="the task is unclear")
    bench.models({"a": server.add("a", RIGHT), "b": server.add("b", RIGHT)})
    done = bench.pytest()
    assert [blame(record["attempts"][0]) for record in bench.records()] == [
        ("unmeasured", "instrument", "reference")
    ] * 2
    assert (server.requests, done.status) == ([], 1)
    assert "Excluded for every model: broken, shelved" in done.stdout


@pytest.mark.parametrize("mark", ["", "not slow", "not official", "not (official or probe)"])
def test_nothing_runs_unless_asked_for(bench, server, mark):
    bench.cases("one")
    bench.write("repos/one/start/test_never.py", "raise SystemExit('imported on the host')")
    bench.models({"m": server.add("m", RIGHT)})
    done = bench.pytest(mark=mark)
    assert (done.status, server.requests, bench.run.exists()) == (5, [], False)


@pytest.mark.parametrize(
    ("arguments", "entry", "words"),
    [
        (["--model", "mm"], {}, 'has no model "mm"; did you mean "m"?'),
        (["--case", "ome", "-n", "2"], {}, 'has no case "ome"; did you mean "one"?'),
        ([], {"contex": 1}, '[models.m] has no key "contex"; did you mean "context"?'),
        (["-n", "2"], {"api_key_env": "ABSENT_KEY"}, "ABSENT_KEY, which is not set"),
    ],
)
def test_bad_input_gets_one_message_before_any_generation(bench, server, arguments, entry, words):
    bench.cases("one")
    bench.models({"good": server.add("good", RIGHT), "m": server.add("m", RIGHT, **entry)})
    done = bench.pytest(*arguments)
    assert (done.status, done.output.count(words), server.requests) == (4, 1, [])
    assert "Traceback" not in done.output


def test_a_model_whose_check_crashed_answers_no_case(bench, server):
    bench.cases("a", "b")
    bench.models({"m": server.add("m", RIGHT)})
    bench.write("bench_tests/conftest.py", "import stagebench.serving.station as s\ns.check_compatibility = None\n")
    bench.pytest()
    assert [blame(bench.attempt(case=case)) for case in "ab"] == [("unmeasured", "instrument", "internal")] * 2
    assert server.asked() == []


def test_a_missing_toolchain_gets_one_message(bench, server):
    bench.cases("one")
    bench.models({"m": server.add("m", RIGHT)})
    bench.environment["STAGEBENCH_CACHE"] = str(bench.folder / "empty")
    done = bench.pytest()
    assert (done.status, "stagebench setup" in done.stderr, server.requests) == (4, True, [])


def test_an_empty_selection_fails(bench, server):
    bench.cases("one")
    bench.models({"m": server.add("m", RIGHT)})
    assert bench.pytest("-k", "nothing_is_called_this").status == 5


def test_the_key_is_never_recorded(bench, server):
    bench.cases("one")
    bench.models({"m": server.add("m", RIGHT, api_key_env="TEST_KEY")})
    bench.environment["TEST_KEY"] = "sk-very-secret"
    done = bench.stagebench("run", "--sandbox", "bwrap", "--run-dir", bench.run)
    assert done.status == 0, done.output
    assert server.headers[-1]["Authorization"] == "Bearer sk-very-secret"
    assert not [path for path in bench.run.rglob("*") if path.is_file() and b"very-secret" in path.read_bytes()]


def test_run_exits_zero_only_if_all_was_measured(bench, server):
    bench.cases("one")
    bench.models({"wrong": server.add("wrong", WRONG), "down": server.add("down", error(500, "down"), retries=0)})
    options = ["run", "--sandbox", "bwrap", "--run-dir", bench.run, "-n", "0"]
    assert bench.stagebench(*options, "--model", "wrong").status == 0
    assert json.loads((bench.run / "results.json").read_text())["tables"][0]["rows"][0]["judged"] == 1
    assert bench.stagebench(*options).status == 1


@pytest.mark.parametrize("concurrency", [1, 3])
def test_a_served_model_takes_its_configured_concurrency(bench, server, concurrency):
    bench.cases(*"abcdef")
    bench.models({"m": server.add("m", Say(RIGHT, seconds=0.3 * concurrency), concurrency=concurrency)})
    assert bench.pytest("-n", "3").status == 0
    assert (server.most_in_flight > 1) is (concurrency > 1)


def test_other_pytest_projects_are_left_alone(tmp_path, shipped):
    (tmp_path / "test_other.py").write_text(
        "def test_it(pytestconfig):\n    assert 'models' not in pytestconfig.option\n"
    )
    shipped.cwd = tmp_path
    assert shipped.execute([sys.executable, "-m", "pytest"]).status == 0
