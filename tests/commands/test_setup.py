"""`stagebench setup`, and the environments that a run prepares."""

from importlib.metadata import version

from stagebench.configuration.matrix import load_matrix
from tests.support.suites import ROOT


def test_the_smoke_model_needs_no_environment(shipped):
    needy = {case["id"] for case in shipped.stagebench("cases", "--json").json() if "environment" in case}
    assert "scan-partitions" in needy
    assert needy.isdisjoint(load_matrix(ROOT / "models.toml").models["smoke"].cases)


def test_only_the_environments_of_selected_cases_are_built(bench, server):
    bench.cases("plain")
    bench.cases("needy", file="test_needy.py", environment="broken")
    bench.write("environments/broken.toml", 'setup = "exit 7"\n')
    bench.models({"few": server.add("few", "No.", cases=["plain"]), "all": server.add("all", "No.")})

    for command in ("setup", "run"):
        done = bench.stagebench(command, "--sandbox", "bwrap", "--model", "few")
        assert (done.status, "Preparing the environment" in done.output) == (0, False), done.output
        done = bench.stagebench(command, "--sandbox", "bwrap")
        assert "Preparing the environment broken" in done.output
        assert (done.status != 0, "failed with status 7" in done.output) == (True, True), done.output


def test_it_says_its_version(bench):
    assert bench.stagebench("--version").stdout == f"stagebench {version('stagebench')}\n"
