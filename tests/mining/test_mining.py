"""`stagebench mine`, on repositories made here."""

import json
import shlex

import docker
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagebench.judging.runners.junit_xml import read_junit
from stagebench.judging.runners.protocol import Findings
from stagebench.sandbox.choice import ready_sandbox
from tests.support.repositories import Repo, fixed_half
from tests.support.suites import Bench

pytestmark = pytest.mark.provisioned

OLD_TESTS = (
    "from calc import *\ndef test_old():\n    assert add(0, 0) == 0\ndef test_always_broken():\n    assert False\n"
)
WRONG, RIGHT = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return sum([a, b])\n"


def mine(tmp_path, repository, test, *options, sandbox="bwrap"):
    bench = Bench(tmp_path, shipped=True)
    done = bench.stagebench(
        "mine", repository, "--test", test, "--into", tmp_path / "suite", "--sandbox", sandbox, *options
    )
    bench.cwd = tmp_path / "suite"
    return bench, done


def test_a_history_becomes_private_cases_and_the_repository_is_untouched(tmp_path):
    repo = Repo(tmp_path / "my shop")
    (repo.path / "link").symlink_to("calc.py")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    (repo.path / "vendor").mkdir()
    others = {
        ".env": "KEY=hunter2",
        "datos/año.py": "X = 1\n",
        "logo.bin": b"\0\1",
        "keys.py": "K = 'AKIA" + "A" * 16 + "'\n",
    }
    repo.commit("Start", {"calc.py": WRONG, "tests/test_calc.py": OLD_TESTS, **others})
    checks = (
        "import pytest\n@pytest.mark.parametrize('n', [777])\ndef test_new(n):\n    assert add(n, 4242) == n + 4242\n"
    )
    fix = repo.commit(
        "Stop add from subtracting\n\nNow: return sum([a, b])\n\nSigned-off-by: someone",
        {"calc.py": RIGHT, "tests/test_calc.py": OLD_TESTS + checks, "CHANGELOG.md": "Mended."},
    )
    repo.commit("Only words", {"README.md": "Hello"})
    repo.commit("Tidy", {"calc.py": RIGHT + "\n", "tests/test_tidy.py": "def test_nothing_new():\n    assert 1\n"})
    repo.commit("New logo", {"logo.bin": b"\0\2", "tests/test_tidy.py": ""})
    moved = repo.commit(
        "Move the data, and add a half",
        {"datos/año.py": None, "datos/mes.py": "X = 1\ndef halve(n):\n    return n / 2\n"}
        | {"tests/test_mes.py": "from datos.mes import halve\ndef test_halve():\n    assert halve(4) == 2\n"},
    )
    before = repo.state()
    bench, done = mine(tmp_path, repo.path, "python -m pytest -x tests")
    assert (done.status, repo.state() == before) == (0, True), done.output
    for words in (
        "1  changes no test",
        "1  changes a binary file",
        "1  no test fails before",
        "link (symbolic link)",
        "vendor (submodule)",
    ):
        assert words in done.stdout
    cases = {case["id"]: case for case in bench.stagebench("cases", "--json").json()}
    first, second = f"my-shop-{fix[:8]}", f"my-shop-{moved[:8]}"
    assert {name: case["files"] for name, case in cases.items()} == {first: ["calc.py"], second: ["datos/mes.py"]}

    prompt = bench.stagebench("prompt", first).stdout
    assert "Stop add from subtracting" in prompt
    assert "`tests/test_calc.py::test_new` (AssertionError)" in prompt
    assert not [secret for secret in ("sum([", "4242", "777", "hunter2", "AKIA", "Signed-off") if secret in prompt]
    task = (bench.cwd / "repos" / second / "task.md").read_text()
    assert ("in datos/mes.py: halve" in task, "deletes: datos/año.py" in task, "ModuleNotFoundError" in task) == (
        True,
    ) * 3
    assert not [path for path in bench.cwd.rglob("*") if path.name in (".git", ".env")]

    (tmp_path / "reply").write_text("FILE: calc.py\n```\ndef add(a, b):\n    return 5019\n```\n")
    assert bench.stagebench("judge", first, tmp_path / "reply", "--json", "--sandbox", "bwrap").json()[
        "failed_tests"
    ] == ["tests/test_calc.py::test_old"]
    (bench.cwd / "repos" / first / "task.md").write_text("Edited.")
    assert "2  already in the suite" in mine(tmp_path, repo.path, "pytest tests")[1].stdout
    assert (bench.cwd / "repos" / first / "task.md").read_text() == "Edited."


RUST = "#[test]\nfn adds() {{ assert_eq!(calc::add({0}, {0}), {0} * 2); }}\n"
GO = 'package calc\nimport "testing"\nfunc TestAdd{0}(t *testing.T) {{ if Add({0}, {0}) != {0} * 2 {{ t.Fail() }} }}\n'
NODE = "require('node:test')('adds {0}', () => require('node:assert').equal(require('../calc')({0}, {0}), {0} * 2));\n"
RUBY = """require 'minitest/autorun'
require 'calc'
class T < Minitest::Test
  def test_{0} = assert_equal({0} * 2, add({0}, {0}))
end
"""
SHELL = """[ "$(sh calc.sh {0})" = $(({0} * 2)) ] && x= || x='<failure type="Mismatch"/>'
echo "<testsuite><testcase name='t{0}'>$x</testcase></testsuite>" > out{0}.xml; [ -z "$x" ]
"""
PROJECTS = {
    "cargo test": ("src/lib.rs", "pub fn add(a: i32, b: i32) -> i32 { a - b }", "tests/t{}.rs", RUST),
    "go test ./...": ("calc.go", "package calc\nfunc Add(a, b int) int { return a - b }\n", "t{}_test.go", GO),
    "node --test": ("calc.js", "module.exports = (a, b) => a - b;\n", "test/t{}.js", NODE),
    "rake test": ("lib/calc.rb", "def add(a, b) = a - b\n", "test/test_{}.rb", RUBY),
    "for t in tests/*; do sh $t || exit 1; done": ("calc.sh", "echo $(($1 - $1))\n", "tests/t{}.sh", SHELL),
}


@pytest.mark.parametrize("command", PROJECTS)
def test_each_kind_of_test_command(tmp_path, command):
    source, code, test, text = PROJECTS[command]
    repo = Repo(tmp_path / "calc")
    manifests = {"Cargo.toml": '[package]\nname = "calc"\nedition = "2021"\n', "go.mod": "module calc\n"}
    repo.commit("Start", {source: code, test.format(0): text.format(0), **manifests})
    repo.commit("Mend", {source: code.replace(" - ", " + "), test.format(3): text.format(3)})
    assert "1 verified case," in (done := mine(tmp_path, repo.path, command)[1]).stdout, done.output


def with_a_dependency(tmp_path):
    repo = Repo(tmp_path / "calc")
    repo.commit("Start", {"calc.py": WRONG, "requirements.txt": "# dependency"})
    test = "import calc, dependency\ndef test_it():\n    assert calc.add(1, 1) == dependency.TWO + 40 - 40\n"
    repo.commit("Mend", {"calc.py": RIGHT, "test_calc.py": test})
    return repo


def test_a_set_up_command_runs_once_with_network_and_judging_has_none(tmp_path, server, back_end):
    server.add("m", "")
    body = json.dumps({"model": "m", "messages": []}).encode()
    fetch = f"import urllib.request as u; u.urlopen('{server.url}/chat/completions', {body!r})"
    install = "mkdir /env/python; echo TWO = 2 > /env/python/$(tr -d '# ' < requirements.txt).py"
    setup = f"python3 -c {shlex.quote(fetch)}; test ! -e calc.py; {install}"
    bench, done = mine(
        tmp_path, with_a_dependency(tmp_path).path, "pytest", "--setup", setup, "--failure-messages", sandbox=back_end
    )
    assert ("1 verified case," in done.stdout, len(server.requests)) == (True, 1), done.output
    (case,) = bench.stagebench("cases", "--json").json()
    assert "AssertionError: assert 0 ==" in bench.stagebench("prompt", case["id"]).stdout
    (tmp_path / "reply").write_text(f"FILE: calc.py\n```\n{fetch}\n{RIGHT}```\n")
    judged = bench.stagebench("judge", case["id"], tmp_path / "reply", "--sandbox", back_end)
    assert (judged.status, "Connection refused" in judged.stdout, len(server.requests)) == (1, True, 1)
    bench.models({"m": server.add("m", "")})
    bench.pytest("--sandbox", back_end)
    bench.rows()
    assert "The task quotes failure messages" in (bench.run / "report.md").read_text()


def test_a_suite_can_name_its_own_image(tmp_path, back_end):
    if back_end == "bwrap":
        done = mine(tmp_path, with_a_dependency(tmp_path).path, "pytest", "--image", "any")[1]
        assert (done.status, "needs the Docker sandbox" in done.stderr) == (2, True)
        return
    client, base = docker.from_env(), f"stagebench-judge:{ready_sandbox('docker', print).filesystem.id}"
    command = ["sh", "-c", "mkdir /opt/own && echo TWO = 2 > /opt/own/dependency.py"]
    container = client.containers.run(base, command, detach=True, network_mode="none")
    container.wait()
    image = container.commit(changes='ENV PYTHONPATH=/opt/own\nENTRYPOINT ["false"]')
    container.remove()
    try:
        done = mine(tmp_path, with_a_dependency(tmp_path).path, "pytest", "--image", image.id, sandbox="docker")[1]
    finally:
        client.images.remove(image.id, force=True)
    assert "1 verified case," in done.stdout, done.output


def test_what_cannot_be_mined_is_named(tmp_path):
    repo, whole = with_a_dependency(tmp_path), fixed_half(tmp_path / "whole")
    whole.git("clone", "-q", "--depth", "1", whole.path.as_uri(), str(tmp_path / "shallow"))
    assert "shallow clone" in mine(tmp_path, tmp_path / "shallow", "pytest")[1].stdout
    done = mine(tmp_path, repo.path, "pytest")[1]
    assert done.status == 1
    assert "The tests do not run at HEAD" in done.stdout
    assert "No module named 'dependency'" in done.stdout
    assert "Next: " in done.stdout
    assert "no such package" in mine(tmp_path, repo.path, "pytest", "--setup", "echo no such package; false")[1].stderr
    assert "is not a git repository" in mine(tmp_path, tmp_path / "suite", "pytest")[1].stderr


PIECES = [
    "<testsuite>",
    "</testsuite>",
    '<testcase name="a">',
    "</testcase>",
    "<failure/>",
    "<skipped/>",
    "<!ENTITY",
    "&x;",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("".join))
def test_the_junit_reader_takes_any_text(text):
    read_junit(text, findings := Findings())
    assert set(findings.outcomes) <= {"a"}
    assert json.dumps(findings.outcomes) == "{}" or "<testcase" in text
