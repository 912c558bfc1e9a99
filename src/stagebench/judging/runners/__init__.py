"""Test runners. Each turns a run into a structured report that carries the judgement's one-time token.

Each takes the folder to work in, and then arguments for the runner: a selection of tests, or its options.
"""

from stagebench.judging.runners.go import GoTest
from stagebench.judging.runners.interpreted import Interpreted
from stagebench.judging.runners.junit_xml import JUnit
from stagebench.judging.runners.protocol import Runner
from stagebench.judging.runners.rust import Cargo


def pytest_suite(folder: str = ".", *arguments: str) -> Runner:
    """pytest, with the folder and its `src` on the import path."""
    return Interpreted(folder, ("python3", "-s"), "pytest_reporter.py", arguments)


def python_functions(folder: str = ".", *files: str) -> Runner:
    """The `test_` functions of `test_*.py`, called with no framework and no third-party package."""
    return Interpreted(folder, ("python3", "-s", "-S"), "functions_reporter.py", files)


def minitest(folder: str = ".", *files: str) -> Runner:
    """Minitest on `*_test.rb` and `test/**/test_*.rb`, with `lib` and `test` on the load path."""
    return Interpreted(folder, ("ruby",), "minitest_reporter.rb", files)


def node_test(folder: str = ".", *files: str) -> Runner:
    """node:test on the files that `node --test` would find."""
    return Interpreted(folder, ("node",), "node_reporter.cjs", files)


def cargo(folder: str = ".", *arguments: str) -> Runner:
    """The integration tests in `tests/*.rs`. Tests inside a requested file would be the model's own."""
    return Cargo(folder, arguments)


def go_test(folder: str = ".", *arguments: str) -> Runner:
    """`go test`, on `./...` unless told otherwise."""
    return GoTest(folder, arguments)


def junit(command: str, folder: str = ".") -> Runner:
    """Any shell command that writes JUnit XML to the path that replaces {junit} in it, or else to new .xml files."""
    return JUnit(folder, command)
