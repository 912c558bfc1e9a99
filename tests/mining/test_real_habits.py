"""What real projects and their histories do, with no option given to `mine`."""

import signal

import pytest

from tests.support.repositories import EVEN, FLOOR, HALF, ODD, Repo, fixed_half
from tests.support.sourced import SourcedSuite

pytestmark = pytest.mark.provisioned


@pytest.fixture
def suite(tmp_path):
    return SourcedSuite(tmp_path)


def test_the_references_own_doctests_and_the_projects_runner_settings_are_not_demanded(suite, tmp_path):
    helper = 'def _exact(n):\n    """\n    >>> _exact(1)\n    1.0\n    """\n    return float(n)\n\n\n'
    settings = {"pytest.ini": "[pytest]\naddopts = --doctest-modules --ff\n"}
    repo = fixed_half(tmp_path / "calc", others=settings, fix=helper + HALF.replace("n /", "_exact(n) /"))
    case = suite.only_case(suite.fill("mine", repo))
    assert suite.judge(case, {"calc.py": HALF})["verdict"] == "passed"
    assert "_exact" not in suite.stagebench("prompt", case).stdout


def test_a_test_that_starts_python_on_a_src_layout_counts(suite, tmp_path):
    main = "\nif __name__ == '__main__':\n    print(half(8))\n"
    test = "\ndef test_cli():\n    import subprocess\n"
    test += "    assert float(subprocess.check_output(['python', '-m', 'calc'])) == 4\n"
    case = suite.only_case(
        suite.fill("mine", fixed_half(tmp_path / "calc", source="src/calc.py", code=main, tests=test))
    )
    assert suite.judge(case, {"src/calc.py": HALF})["failed_tests"] == ["tests/test_calc.py::test_cli"]


def test_a_merged_branch_is_one_change_with_all_its_messages(suite, tmp_path):
    repo = Repo(tmp_path / "calc")
    repo.commit("Start", {"calc.py": FLOOR, "tests/test_calc.py": EVEN})
    repo.git("checkout", "-qb", "topic")
    repo.commit("Show the lost half", {"tests/test_calc.py": EVEN + ODD})
    repo.commit("Keep the fraction", {"calc.py": HALF})
    repo.git("checkout", "-q", "-")
    repo.git("merge", "--no-ff", "-m", "Merge pull request #4 from x/topic\n\nExact halves", "topic")
    prompt = suite.stagebench("prompt", suite.only_case(suite.fill("mine", repo))).stdout
    assert "Exact halves\n\nShow the lost half\n\nKeep the fraction" in prompt
    assert "Exact halves" in suite.stagebench("cases").stdout


def test_rusts_inline_tests_come_from_the_case_and_never_from_the_model(suite, tmp_path):
    def library(operator, *checks):
        tests = "".join(f"    #[test]\n    fn {name}() {{ assert!({check}); }}\n" for name, check in checks)
        return f"pub fn add(a: i32, b: i32) -> i32 {{ a {operator} b }}\n\n#[cfg(test)]\nmod tests {{\n{tests}}}\n"

    repo, zero = Repo(tmp_path / "calc"), ("zero", "super::add(0, 0) == 0")
    repo.commit(
        "Start", {"Cargo.toml": '[package]\nname = "calc"\nedition = "2021"\n', "src/lib.rs": library("-", zero)}
    )
    repo.commit("Mend", {"src/lib.rs": library("+", zero, ("three", "super::add(1, 2) == 3"))})
    case = suite.only_case(suite.fill("mine", repo))
    assert suite.judge(case, {"src/lib.rs": library("-", zero, ("three", "true"))})["verdict"] == "failed"
    assert suite.judge(case, {"src/lib.rs": library("+", ("own", "false"))})["verdict"] == "passed"


def test_an_edited_environment_is_never_overwritten_and_secrets_are_never_stored(suite, tmp_path):
    test = "\ndef test_token():\n    import os\n    assert os.environ['TOKEN'][:3] + os.environ['MODE'] == 'swofast'\n"
    repo = fixed_half(
        tmp_path / "calc", tests=test + "\ndef test_loud():\n    import os\n    1 / os.environ['TOKEN']\n"
    )
    (tmp_path / "secrets").write_text("TOKEN=swordfish-4242\n")
    done = suite.fill("mine", repo, "--env", "MODE=fast", "--env-file", tmp_path / "secrets")
    assert "WARNING: 1 test failed in the sandbox" in done.stdout
    assert "ignored tests/test_calc.py::test_loud: TypeError" in done.stdout
    assert suite.only_case(done)
    assert not [path for path, data in suite.files().items() if b"swordfish" in data]
    settings = suite.root / "environments/calc.toml"
    settings.write_text(edited := settings.read_text() + "# mine\n")
    assert "stays as it is" in suite.fill("mine", repo, "--env", "MODE=slow").stdout
    assert settings.read_text() == edited


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_leaves_a_usable_suite_and_the_same_command_finishes_it(suite, tmp_path, stop):
    repo, code, tests = Repo(tmp_path / "calc"), "", "import calc\ndef test_start():\n    assert calc\n"
    for number in range(5):
        repo.commit(f"Add f{number - 1}", {"calc.py": code, "test_calc.py": tests})
        code += f"def f{number}():\n    return {number}\n"
        tests += f"def test_{number}():\n    assert calc.f{number}() == {number}\n"
    with suite.start_filling("mine", repo, "--max-cases=3") as mining:
        next(line for line in mining.stdout if "kept" in line)
        mining.send_signal(stop)
        rest = mining.stdout.read()
    if stop == signal.SIGINT:
        assert mining.returncode == 130
        assert "Run the same command again" in rest
        assert {case["defective"] for case in suite.listed()} == {None}
    assert suite.fill("mine", repo, "--max-cases=3").status == 0
    assert [case["defective"] for case in suite.listed()] == [None] * 3
    assert not list(suite.root.glob(".unfinished*"))


def test_minutes_bound_the_command(suite, tmp_path):
    repo = fixed_half(tmp_path / "calc", tests="\ndef test_slow():\n    import time\n    time.sleep(300)\n")
    done = suite.fill("mine", repo, "--minutes", "0.05")
    assert done.status == 1
    assert "The time is up" in done.stdout


def test_new_starts_a_private_case_from_a_commit_or_from_the_code_as_it_is(suite, tmp_path):
    repo = fixed_half(tmp_path / "calc")
    suite.stagebench("init", ".")
    assert suite.stagebench("new", "halves", "--from", repo.path, "--commit", "HEAD", "--sandbox=bwrap").status == 0
    assert suite.stagebench("verify", "--case", "halves", "--sandbox=bwrap").status == 0
    assert "private=True" in next(suite.root.rglob("test_halves.py")).read_text()
    assert "To finish it" in suite.stagebench("new", "blank", "--from", repo.path, "--sandbox=bwrap").stdout
    assert (suite.root / "repos/blank/start/calc.py").read_text() == HALF
    assert 'has no commit "nope"' in suite.stagebench("new", "x", "--from", repo.path, "--commit", "nope").stderr
