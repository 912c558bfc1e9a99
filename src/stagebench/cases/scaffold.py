"""Writing a new suite, and a first case to start from. Nothing that exists is overwritten."""

import os
import re
import shutil
from pathlib import Path

from stagebench.cases.marker import check_name
from stagebench.cases.prompt import render
from stagebench.configuration.families import required_series
from stagebench.configuration.files import write_atomically
from stagebench.configuration.suite import Suite, loads_plugin, shipped_suite
from stagebench.errors import UserError

_PYTEST_SETTINGS = ("pytest.toml", ".pytest.toml", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_OWN_FOLDERS = ("bench_tests", "repos", "environments")
_EXACT = "* -text\n"
_OWN_ROOT = {
    "pytest.ini": "[pytest]\ntestpaths = bench_tests\n",
    ".gitignore": "/reports/runs/\n__pycache__/\n.pytest_cache/\n",
    ".gitattributes": "environments/** -text\n",
}
_SHARED_ROOT = {
    "bench_tests/pytest.ini": "# The suite's own settings. The project's do not apply to it.\n[pytest]\n",
    "environments/.gitattributes": _EXACT,
    "reports/.gitignore": "/runs/\n",
}
_WRONG = "def shares(cents, people):\n    return [cents // people] * people\n"
_MATERIAL = {
    "task.md": "# Split bills lose cents\n\n`shares(1000, 3)` adds up to 999. The shares must add up to the bill and "
    "differ by one cent at most, with the larger ones first.\n",
    "start/bill.py": _WRONG,
    "start/test_bill.py": "from bill import shares\n\n\ndef test_nothing_is_lost():\n"
    "    assert shares(1000, 3) == [334, 333, 333]\n",
    "hidden/test_shares.py": "from bill import shares\n\n\ndef test_several_cents_are_spread():\n"
    "    assert shares(1003, 5) == [201, 201, 201, 200, 200]\n\n\ndef test_an_even_bill():\n"
    "    assert shares(900, 3) == [300, 300, 300]\n",
    "reference/bill.py": "def shares(cents, people):\n    each, left = divmod(cents, people)\n"
    "    return [each + (person < left) for person in range(people)]\n",
    "mutants/hidden_tests--first-pays-all/bill.py": "def shares(cents, people):\n"
    "    each, left = divmod(cents, people)\n    return [each + left] + [each] * (people - 1)\n",
}


def conftest(*, loads_plugin: bool) -> str:
    """For a suite, or for a folder of code that no pytest may import."""
    return render("conftest.py.jinja", loads_plugin=loads_plugin)


def create_suite(folder: Path) -> Suite:
    """At the top of a Python project, nothing is written that the project's own pytest would go by."""
    suite = Suite(Path(os.path.abspath(folder.expanduser())))
    if loads_plugin(suite.root):
        files = {}  # it may lie at the top of a project, whose settings a pytest.ini would hide
    elif suite.shares_root or _is_python_project(suite.root):
        if not suite.shares_root and (taken := [name for name in _OWN_FOLDERS if any(suite.root.glob(f"{name}/*"))]):
            raise UserError(
                f"{suite.root / taken[0]} belongs to the project, and a suite needs that name. "
                "Give the suite a folder of its own, such as: stagebench init bench"
            )
        files = {"bench_tests/conftest.py": conftest(loads_plugin=True), **_SHARED_ROOT}
        files |= dict.fromkeys(("repos/conftest.py", "environments/conftest.py"), conftest(loads_plugin=False))
    else:
        files = {**_OWN_ROOT, "conftest.py": conftest(loads_plugin=True)}
    for part in (suite.bench_tests, suite.repos):
        part.mkdir(parents=True, exist_ok=True)
    models = re.sub(
        r"(?ms)^# None needs tools.*?^cases = \[.*?\]\n",
        "",
        (shipped_suite().root / "models.toml").read_text(encoding="utf-8"),
    )
    for name, text in {**files, "repos/.gitattributes": _EXACT, "models.toml": models}.items():
        if not (suite.root / name).exists():
            write_atomically(suite.root / name, text)
    return suite


def _is_python_project(root: Path) -> bool:
    """It has pytest's settings or any Python, so a conftest.py or a pytest.ini of ours there would change its tests."""
    ini = root / "pytest.ini"
    if any((root / name).is_file() for name in _PYTEST_SETTINGS) or (
        ini.is_file() and ini.read_bytes() != _OWN_ROOT[ini.name].encode()  # ours, if a kill came before conftest.py
    ):
        return True
    for folder, folders, names in os.walk(root):
        if any(name.endswith(".py") for name in names):
            return True
        ours = _OWN_FOLDERS if folder == str(root) else ()
        folders[:] = [
            n for n in folders if n[0] != "." and n not in ours and not Path(folder, n, "pyvenv.cfg").exists()
        ]
    return False


def python_name(case: str) -> str:
    return "test_" + re.sub(r"\W", "_", case.lower())


def require_names(*names: str) -> None:
    try:
        for name in names:
            check_name(name)
    except ValueError as error:
        raise UserError(str(error)) from None


def require_free(suite: Suite, case: str, family: str) -> tuple[Path, Path]:
    """The folder and the test file that a new case gets."""
    require_names(case, family)
    folder, test_file = suite.repos / case, suite.bench_tests / family / f"{python_name(case)}.py"
    if taken := [path for path in (folder, *suite.bench_tests.rglob(test_file.name)) if path.exists()]:
        raise UserError(f"{taken[0]} exists already; choose another id")
    return folder, test_file


def create_case(suite: Suite, case: str, family: str) -> Path:
    folder, test_file = require_free(suite, case, family)
    series = next(iter(required_series(family)), None)
    try:
        for name, text in _MATERIAL.items():
            write_atomically(folder / name, text)
        write_atomically(
            test_file, render("new_case.py.jinja", id=case, name=test_file.stem, family=family, series=series)
        )
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return test_file
