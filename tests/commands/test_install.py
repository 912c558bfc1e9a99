"""Installed outside the checkout, into a clean environment, and used by someone who is not root."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from stagebench.configuration.cache import cache_dir
from tests.support.repositories import Repo
from tests.support.suites import ROOT, Bench, reference_reply

NOBODY = 65534


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture
def place():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def copy_of_the_project(folder):
    repo = Repo(folder)
    for name in ("src", "fixtures", "bench_tests", "repos", "environments"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("pyproject.toml", "conftest.py", "models.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    repo.commit("A copy", {"repos/.hidden-folder/.deep/kept.txt": "dot folders are case material too"})
    return repo


def as_a_user(home):
    """Under root, a prefix that becomes a real unprivileged user, who can read Python and the judge filesystem."""
    if os.geteuid() != 0:
        return []
    for path in (home, *home.rglob("*")):
        os.chown(path, NOBODY, NOBODY)
    python, root = Path(sys.base_prefix).resolve(), Path.home()
    steps = [f"mount --bind {cache_dir('judge')} {home}/cache/judge"]
    if python.is_relative_to(root):
        steps += [f"mount --bind {python} /mnt", f"mount -t tmpfs -o mode=755 none {root}"]
        steps += [f"mkdir -p {python}", f"mount --bind /mnt {python}"]
    steps.append(f'exec setpriv --reuid {NOBODY} --regid {NOBODY} --clear-groups "$@"')
    return ["unshare", "--mount", "sh", "-c", " && ".join(steps), "sh"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_install(place, server, source):
    repo, environment = copy_of_the_project(place / "source"), place / "environment"
    uv = [sys.executable, "-m", "uv", "--quiet", "--native-tls"]
    target = f"stagebench @ git+{repo.path.as_uri()}"
    if source == "wheel":
        run(*uv, "build", "--wheel", "--python", sys.executable, "--out-dir", place, repo.path)
        (target,) = place.glob("*.whl")
        names = zipfile.ZipFile(target).namelist()
        material = repo.git("ls-files", "repos", "bench_tests", "environments").splitlines()
        assert [name for name in material if f"stagebench/shipped/{name}" not in names] == []
        assert {name.partition("/")[0] for name in names if ".dist-info" not in name} == {"stagebench"}
    run(*uv, "venv", "--python", Path(sys.executable).resolve(), environment)
    run(*uv, "pip", "install", "--python", environment, "--constraint", ROOT / "constraints.txt", target)
    shutil.rmtree(repo.path)

    user, checkout = Bench(place / "home", shipped=True), Bench(place / "checkout", shipped=True)
    mutant = min(path.name for path in (ROOT / "repos/csv-contacts/mutants").iterdir())
    replies = {"right": reference_reply("csv-contacts"), "wrong": reference_reply("csv-contacts", mutant)}
    for bench in (user, checkout):
        bench.models({name: server.add(name, reply) for name, reply in replies.items()})
    user.cwd = user.folder / "empty"
    for folder in (user.cwd, user.folder / "cache/judge"):
        folder.mkdir(parents=True)
    cache = user.folder / "cache" if os.geteuid() == 0 else cache_dir()
    user.environment = {
        "PATH": f"{environment}/bin:/usr/bin:/bin",
        "HOME": str(user.folder),
        "STAGEBENCH_CACHE": str(cache),
    }
    prefix, models = as_a_user(user.folder), ["--models", user.folder / "models.toml"]

    assert user.execute([*prefix, "id", "-u"]).stdout.strip() not in ("", "0")
    done = user.execute([*prefix, "stagebench", "run", *models, "--case", "csv-contacts"])
    assert done.status == 0, done.output
    (user.run,) = (user.cwd / "reports/runs").iterdir()
    checkout.pytest("--case", "csv-contacts")
    assert (user.verdicts(), user.manifest()["cases"]) == (checkout.verdicts(), checkout.manifest()["cases"])
    assert list(user.verdicts().values()) == ["passed", "failed"]
    listed = json.loads(user.execute([*prefix, "stagebench", "cases", "--json"]).stdout)
    assert [case["id"] for case in listed] == [case["id"] for case in checkout.stagebench("cases", "--json").json()]

    assert user.execute([*prefix, "stagebench", "init", "own"]).status == 0
    user.cwd /= "own"
    done = user.execute([*prefix, "pytest", "-m", "official", *models])
    assert (done.status, "example: failed at delivery (format: extra_file)" in done.stdout) == (1, True), done.output
