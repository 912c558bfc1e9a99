"""Finding the suite that a command acts on."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

PLUGIN = "stagebench.fixtures"


@dataclass(frozen=True)
class Suite:
    """A folder with conftest.py, bench_tests/ and repos/."""

    root: Path

    @property
    def bench_tests(self) -> Path:
        return self.root / "bench_tests"

    @property
    def shares_root(self) -> bool:
        """Its root is a project's too, so its conftest.py and pytest.ini keep out of the way, in bench_tests/."""
        return not loads_plugin(self.root) and loads_plugin(self.bench_tests)

    @property
    def home(self) -> Path:
        """Where its conftest.py and pytest.ini are."""
        return self.bench_tests if self.shares_root else self.root

    @property
    def repos(self) -> Path:
        return self.root / "repos"

    @property
    def trees(self) -> Path:
        """Trees that many cases share. No case's id begins with an underscore."""
        return self.repos / "_trees"

    @property
    def file_store(self) -> Path:
        """Single files that cases share, by their checksums."""
        return self.repos / "_files"

    @property
    def environments(self) -> Path:
        return self.root / "environments"

    def new_run_folder(self, here: Path) -> Path:
        """Under the suite, unless the user is outside it: an installed one is no place to write."""
        home = self.root if here.is_relative_to(self.root) else here
        return home / "reports/runs" / f"{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]


def loads_plugin(folder: Path) -> bool:
    try:
        return PLUGIN.encode() in (folder / "conftest.py").read_bytes()
    except OSError:
        return False


def suite_at(folder: Path) -> Suite | None:
    tests = folder / "bench_tests"
    return Suite(folder) if os.path.isdir(tests) and (loads_plugin(folder) or loads_plugin(tests)) else None


def enclosing_suite(path: Path) -> Suite | None:
    """The nearest suite at or above `path`."""
    return next(filter(None, map(suite_at, (path, *path.parents))), None)


def shipped_suite() -> Suite:
    """The suite inside the wheel, or the checkout itself in an editable install."""
    package = Path(__file__).resolve().parents[1]
    return Suite(package / "shipped" if (package / "shipped").is_dir() else package.parents[1])


def current_suite(otherwise: Suite | None = None) -> Suite:
    return enclosing_suite(Path.cwd()) or otherwise or shipped_suite()


def default_models_file(suite: Suite) -> Path:
    """models.toml in the current folder, else the suite's, else the shipped one."""
    candidates = [folder / "models.toml" for folder in (Path.cwd(), suite.root, shipped_suite().root)]
    return next((path for path in candidates if path.is_file()), candidates[0])


def pytest_arguments(suite: Suite) -> list[str]:
    """Nothing is taken from a project that the suite happens to lie inside."""
    own = [suite.home / name for name in ("pytest.ini", "pyproject.toml") if (suite.home / name).is_file()]
    isolation = [f"--rootdir={suite.root}", f"--confcutdir={suite.home}", "-c", str(own[0]) if own else os.devnull]
    return [*isolation, "-W", "ignore::pytest.PytestAssertRewriteWarning", "-p", PLUGIN]
