"""The CI gate's exit codes."""

import random
import subprocess
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from stagebench.commands.command_line import app
from stagebench.errors import UserError
from stagebench.reporting.noise import Pairing
from tests.support.provision import actionlint
from tests.support.suites import ROOT
from tests.support.synthetic import make_run


def gate(*arguments):
    result = CliRunner().invoke(app, ["gate", *map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.output


@pytest.mark.parametrize(
    ("patterns", "options", "code"),
    [
        ({"m": "p p p p p p p f f f"}, "--min-pass-rate 0.7", 0),
        ({"m": "p p p p p p p f f f"}, "--min-pass-rate 0.71", 1),
        ({"m": "p r"}, "--min-pass-rate 1", 1),
        ({"m": "pppp f"}, "--min-pass-rate 0.6", 1),
        ({"a": "p p", "b": "f f"}, "--min-pass-rate 0.5", 0),
        ({"a": "p p", "b": "f f"}, "--min-pass-rate 0.5 --model * --family *", 1),
        ({"a": "p p", "b": "f f"}, "--min-pass-rate 1 --model a --family team", 0),
        ({"m": "p i"}, "--min-pass-rate 0", 3),
        ({"m": "p b u"}, "", 3),
        ({"m": "p u"}, "--min-pass-rate 0", 4),
        ({"m": "p ?"}, "", 4),
        ({"m": "-"}, "--min-pass-rate 0", 4),
        ({"a": "p p", "b": "p -"}, "--whole-suite", 4),
    ],
)
def test_floors(tmp_path, patterns, options, code):
    assert gate(make_run(tmp_path, patterns), *options.split())[0] == code


def test_usage_and_empty_folders(shipped):
    run = make_run(shipped.folder / "run", {"m": "p"})
    for arguments in ([run, "--min-pass-rate", "80"], [run, "--strict"], [run / "absent"], [run, "--nonsense"]):
        assert shipped.stagebench("gate", *arguments).status == 2
    assert gate(shipped.folder)[0] == 4
    with pytest.raises(UserError, match='did you mean "team"'):
        gate(run, "--min-pass-rate", "0.5", "--family", "teem")


def test_a_baseline_fails_only_a_drop_beyond_noise_and_lists_stable_failures_first(tmp_path):
    baseline = make_run(tmp_path / "old", {"m": "pp " * 10})
    wobble = make_run(tmp_path / "wobble", {"m": "pf ff " + "pp " * 8})
    code, output = gate(wobble, "--baseline", baseline)
    assert code == 0
    assert output.index("team01: 100% became 0%, at tests (model, stable)") < output.index("team00")
    assert gate(wobble, "--baseline", baseline, "--strict")[0] == 1
    assert gate(make_run(tmp_path / "fall", {"m": "ff " * 6 + "pp " * 4}), "--baseline", baseline)[0] == 1
    assert gate(make_run(tmp_path / "dodge", {"m": "pp " * 9}), "--baseline", baseline)[0] == 4
    with pytest.raises(UserError, match="judges have changed"):
        gate(make_run(tmp_path / "other", {"m": "pp " * 10}, judge="new"), "--baseline", baseline)


def test_settings_in_a_file(tmp_path):
    make_run(tmp_path / "old", {"m": "p p"})
    run = make_run(tmp_path / "new", {"m": "p f"})
    (tmp_path / "gate.toml").write_text('baseline = "old"\n[[floors]]\nmodel = "m"\nmin_pass_rate = 0.5\n')
    assert gate(run, "--settings", tmp_path / "gate.toml")[0] == 0
    assert gate(run, "--settings", tmp_path / "gate.toml", "--strict")[0] == 1
    (tmp_path / "gate.toml").write_text("[[floors]]\nmin_pas_rate = 0.5\n")
    with pytest.raises(UserError, match='did you mean "min_pass_rate"'):
        gate(run, "--settings", tmp_path / "gate.toml")


def test_junit_carries_stage_and_blame(tmp_path):
    gate(make_run(tmp_path, {"<m>\x1b": "p f u"}), "--junit", tmp_path / "junit.xml")
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert [root.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
    failed = root.findall(".//testcase")[1]
    assert {"stage": "tests", "blame": "model"}.items() <= {
        p.get("name"): p.get("value") for p in failed.iter("property")
    }.items()


def test_the_documented_workflow_passes_actionlint(tmp_path):
    (tmp_path / "bench.yml").write_text((ROOT / "docs/ci.md").read_text().split("```yaml\n")[1].split("```")[0])
    done = subprocess.run([actionlint(), tmp_path / "bench.yml"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_a_large_drop_that_noise_could_explain_is_inconclusive(tmp_path):
    baseline = make_run(tmp_path / "old", {"m": "f f " + "p " * 18})
    fall = make_run(tmp_path / "fall", {"m": "p p " + "f " * 8 + "p " * 10})
    code, output = gate(fall, "--baseline", baseline)
    assert (code, output.splitlines()[-1], "no drop" in output) == (0, "Gate: inconclusive", False)
    assert "inconclusive: m: -30.0% on 20 cases" in output
    assert "could show is 35 points, and about 39 cases would settle it" in output
    assert gate(baseline, "--baseline", baseline)[1].endswith("Gate: met\n")


@pytest.mark.parametrize(("losses", "points", "code"), [(4, 15, 1), (3, 15, 0), (1, 0, 1), (0, 0, 0), (6, 50, 1)])
def test_max_drop_goes_by_what_was_seen(tmp_path, losses, points, code):
    baseline = make_run(tmp_path / "old", {"m": "p " * 20})
    run = make_run(tmp_path / "new", {"m": "f " * losses + "p " * (20 - losses)})
    (tmp_path / "gate.toml").write_text(f'baseline = "old"\nmax_drop = {points}\n')
    assert gate(run, "--baseline", baseline, "--max-drop", points)[0] == code
    assert gate(run, "--settings", tmp_path / "gate.toml")[0] == code


@pytest.mark.parametrize(
    ("options", "words"), [(["5"], "needs a --baseline"), (["nan"], "finite"), (["-1"], "or equal to 0")]
)
def test_a_max_drop_that_means_nothing_is_refused(tmp_path, options, words):
    with pytest.raises(UserError, match=words):
        gate(make_run(tmp_path, {"m": "p"}), "--max-drop", *options)


@pytest.mark.parametrize(("gains", "losses", "cases"), [(2, 8, 20), (0, 4, 20), (10, 20, 100)])
def test_the_cases_that_would_settle_a_drop_do(gains, losses, cases):
    differences = [Fraction(n) for n in [1] * gains + [-1] * losses + [0] * (cases - gains - losses)]
    needed, draw = Pairing(differences).cases_to_settle(0.05), random.Random(0)
    caught = sum(Pairing(draw.choices(differences, k=needed)).p_drop <= 0.05 for _ in range(200))
    assert 0.72 < caught / 200 < 0.92
