"""`stagebench import`, on small sets written here in each published format."""

import gzip
import json

import pytest

from stagebench.cases.scaffold import create_suite
from stagebench.deliveries.formats import file_blocks
from stagebench.mining.humaneval import humaneval_cases
from stagebench.mining.writer import CaseWriter
from tests.support.repositories import EVEN, HALF, Repo, fixed_half
from tests.support.suites import Bench

pytestmark = pytest.mark.provisioned


def imported(tmp_path, kind, source, *options):
    bench = Bench(tmp_path, shipped=True)
    done = bench.stagebench("import", kind, source, "--into", tmp_path / "suite", "--sandbox", "bwrap", *options)
    bench.cwd = tmp_path / "suite"
    return bench, done


def problem(number, solution):
    return {
        "task_id": f"Own/{number}",
        "prompt": 'def twice(n):\n    return 2 * n\n\n\ndef half(n):\n    """Undoes twice."""\n',
        "entry_point": "half",
        "canonical_solution": solution,
        "test": "def check(candidate):\n    assert candidate(twice(21)) == 21\n",
    }


def test_humaneval(tmp_path, server):
    rows = "\r\n\r\n".join(json.dumps(row) for row in (problem(0, "    return n // 2\n"), problem(1, "    return n\n")))
    (tmp_path / "set.jsonl.gz").write_bytes(gzip.compress(rows.encode("utf-8-sig")))
    bench, done = imported(tmp_path, "humaneval", tmp_path / "set.jsonl.gz")
    assert (done.status, "UNSOUND   own-1" in done.stdout, "1 of 2 are sound" in done.stdout) == (0, True, True)
    replies = {"right": "def half(n): return n / 2", "bends": "twice = half = lambda n: n", "exits": "raise SystemExit"}
    bench.models({name: server.add(name, file_blocks({"solution.py": code})) for name, code in replies.items()})
    bench.pytest()
    assert bench.verdicts() == {
        ("right", "own-0", 1): "passed",
        ("bends", "own-0", 1): "failed",
        ("exits", "own-0", 1): "failed",
    }

    (tmp_path / "bad.jsonl").write_text(json.dumps(problem(2, "")) + '\n{"task_id": "x"}\n')
    done = imported(tmp_path, "humaneval", tmp_path / "bad.jsonl")[1]
    assert (done.status, "line 2: prompt" in done.stderr, (bench.cwd / "repos/own-2").exists()) == (2, True, False)


def test_polyglot(tmp_path):
    source = Bench(tmp_path / "polyglot", shipped=True)
    files = {
        ".meta/config.json": json.dumps(
            {
                "files": {
                    "solution": ["src/lib.rs", "Cargo.toml"],
                    "test": ["tests/two.rs"],
                    "example": [".meta/example.rs"],
                }
            }
        ),
        ".meta/example.rs": "pub fn two() -> i32 { 1 + 1 }\n",
        ".docs/instructions.md": "Return two.",
        "Cargo.toml": '[package]\nname = "two"\nedition = "2021"\n',
        "src/lib.rs": "pub fn two() -> i32 { 0 }\n",
        "tests/two.rs": "#[test]\nfn runs() { two::two(); }\n"
        "#[test]\n#[ignore]\nfn is_two() { assert_eq!(two::two(), 2); }\n",
    }
    for name, text in files.items():
        source.write(f"rust/exercises/practice/two/{name}", text)
    source.write("java/exercises/practice/two/Two.java", "")
    bench, done = imported(tmp_path, "polyglot", source.folder)
    assert ("rust: 1 of 1 is sound" in done.stdout, "Skipping the 1 java" in done.stdout) == (True, True), done.output
    prompt = bench.stagebench("prompt", "polyglot-rust-two").stdout
    assert ("Return two." in prompt, ".meta" in prompt, "1 + 1" in prompt, "is_two" in prompt) == (
        True,
        False,
        False,
        False,
    )


def test_swebench_and_its_predictions(tmp_path, server):
    repo = Repo(tmp_path / "calc")
    tests = "from calc import add\ndef test_zero():\n    assert add(0, 0) == 0\n"
    base = repo.commit("Start", {"calc.py": "def add(a, b):\n    return a - b", "tests/test_calc.py": tests})
    repo.commit(
        "Later",
        {
            "calc.py": "def add(a, b):\n    return a + b\n",
            "tests/test_calc.py": tests + "def test_one():\n    assert add(1, 1) == 2\n",
        },
    )
    instance = {
        "instance_id": "own__calc-1",
        "base_commit": base,
        "problem_statement": "add subtracts",
        "patch": repo.git("diff", base, "--", "calc.py"),
        "test_patch": repo.git("diff", base, "--", "tests"),
        "FAIL_TO_PASS": '["tests/test_calc.py::test_one"]',
        "PASS_TO_PASS": '["tests/test_calc.py::test_zero"]',
    }
    rows = [
        instance,
        {**instance, "instance_id": "own__calc-2", "base_commit": "0" * 40},
        {**instance, "instance_id": "own__calc-3", "FAIL_TO_PASS": instance["PASS_TO_PASS"]},
    ]
    (tmp_path / "set.json").write_text(json.dumps(rows))
    before = repo.state()
    bench, done = imported(tmp_path, "swebench", tmp_path / "set.json", "--repo", repo.path)
    assert (done.status, repo.state() == before) == (0, True), done.output
    assert "own__calc-2: its base commit is not in this clone" in done.stdout
    assert "own__calc-3: unsound in this environment" in done.stdout

    answer = "def add(a, b):\n    return b + a\n"
    bench.models({"m": server.add("m", file_blocks({"calc.py": answer}))})
    assert bench.pytest().status == 0
    prediction = bench.stagebench("export", "swebench", bench.run).json()
    assert (prediction["instance_id"], prediction["model_name_or_path"]) == ("own__calc-1", "m")
    repo.git("checkout", "-q", base)
    repo.git("apply", given=prediction["model_patch"])
    assert (repo.path / "calc.py").read_text() == answer


def test_an_interrupted_import_leaves_nothing_unproved(tmp_path):
    (tmp_path / "set.jsonl").write_text(json.dumps(problem(0, "    return n // 2\n")))
    CaseWriter(create_suite(tmp_path / "suite")).write(next(humaneval_cases(tmp_path / "set.jsonl")))
    bench = Bench(tmp_path / "suite")
    assert "not yet verified" in bench.stagebench("cases", "--json").json()[0]["defective"]
    assert imported(tmp_path, "humaneval", tmp_path / "set.jsonl")[1].status == 0
    assert bench.stagebench("cases", "--json").json()[0]["defective"] is None


def one_instance(tmp_path, repo, failing, passing, *options):
    row = {
        "instance_id": "calc-1",
        "base_commit": repo.git("rev-parse", "HEAD~1").strip(),
        "problem_statement": "half(3) should be 1.5.",
        "patch": repo.git("diff", "HEAD~1", "--", "calc.py"),
        "test_patch": repo.git("diff", "HEAD~1", "--", "tests"),
        "FAIL_TO_PASS": failing,
        "PASS_TO_PASS": passing,
    }
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    bench, done = imported(tmp_path, "swebench", tmp_path / "rows.jsonl", "--repo", repo.path, *options)
    assert done.status == 0, done.output

    def verdict(code):
        (tmp_path / "reply").write_text(file_blocks({"calc.py": code}))
        return bench.stagebench("judge", "calc-1", tmp_path / "reply", "--json", "--sandbox=bwrap").json()["verdict"]

    return done, verdict


def test_swebench_counts_only_listed_tests_and_expected_failures_as_its_harness_does(tmp_path):
    more = "\n@pytest.mark.xfail\ndef test_known():\n    assert half(None)\n"
    more += "\ndef test_unlisted():\n    assert half(0) == 0\n"
    listed = [f"tests/test_calc.py::test_{name}" for name in ("odd", "even", "known")]
    done, verdict = one_instance(
        tmp_path, fixed_half(tmp_path / "calc", tests=more), listed[:1], [*listed[1:], "[100%]"]
    )
    assert "dropping 1 listed name that no test has: [100%]" in done.stdout
    assert verdict("def half(n):\n    return n / 2 if n != 0 else 9\n") == "passed"
    assert verdict("def half(n):\n    return n / 2 if n != 4 else 9\n") == "failed"


def test_swebench_matches_the_ids_of_unittest(tmp_path):
    repo, start = Repo(tmp_path / "calc"), EVEN.partition("\n\n")[0].replace("pytest", "unittest")
    start += "\nclass T(unittest.TestCase):\n    def test_even(self):\n        assert half(4) == 2\n"
    repo.commit(
        "Start", {"calc.py": "def half(n):\n    return n // 2\n", "tests/__init__.py": "", "tests/test_calc.py": start}
    )
    repo.commit(
        "Fix",
        {"calc.py": HALF, "tests/test_calc.py": start + "    def test_odd(self):\n        assert half(3) == 1.5\n"},
    )
    listed = ["test_odd (tests.test_calc.T)"], ["test_even (tests.test_calc.T)"]
    assert one_instance(tmp_path, repo, *listed, "--test", "python -m unittest")[1](HALF) == "passed"
