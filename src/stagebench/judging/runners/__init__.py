"""Test runners. Each turns a run into a structured report that carries the judgement's one-time token."""

from stagebench.judging.runners.go import GoTest
from stagebench.judging.runners.interpreted import Interpreted
from stagebench.judging.runners.protocol import Runner
from stagebench.judging.runners.rust import Cargo


def pytest_suite(folder: str = ".") -> Runner:
    """pytest on `test_*.py` and `*_test.py`, with the folder and its `src` on the import path."""
    return Interpreted(folder, ("python3", "-P", "-s"), "pytest_reporter.py")


def minitest(folder: str = ".") -> Runner:
    """Minitest on `*_test.rb`, with `lib` and `test` on the load path."""
    return Interpreted(folder, ("ruby",), "minitest_reporter.rb")


def node_test(folder: str = ".") -> Runner:
    """node:test on `*.test.js`, `.mjs` and `.cjs`."""
    return Interpreted(folder, ("node",), "node_reporter.cjs")


def cargo(folder: str = ".") -> Runner:
    """The integration tests in `tests/*.rs`. Tests inside a requested file would be the model's own."""
    return Cargo(folder)


def go_test(folder: str = ".") -> Runner:
    """`go test ./...`."""
    return GoTest(folder)
