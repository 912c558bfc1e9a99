"""Calls the test_ functions of some files, with no framework: functions_reporter.py TOKEN_FILE REPORT_FILE FILE...

It starts ten times as fast as pytest, which matters for a set of hundreds of small problems.
"""

import posix  # os would be a fifth of this program's time
import sys
from _json import encode_basestring_ascii as quoted


def show(error: Exception) -> None:
    """Python's own traceback takes longer to import than most problems take to run."""
    lines, step = [], error.__traceback__
    while step and (step := step.tb_next):
        code = step.tb_frame.f_code
        lines.append((code.co_filename, step.tb_lineno, code.co_name))
    for path, number, function in lines if len(lines) <= 20 else lines[:10] + lines[-10:]:
        print(f'  File "{path}", line {number}, in {function}', file=sys.stderr)
        try:
            with open(path, errors="replace") as source:
                print(f"    {source.readlines()[number - 1].strip()}", file=sys.stderr)
        except (OSError, IndexError, TypeError):
            continue
    print(f"{type(error).__name__}: {error}".removesuffix(": "), file=sys.stderr)


def attempt(name: str, function: object, tests: list[list[str]]) -> None:
    try:
        result = function()  # type: ignore[operator]
        if hasattr(result, "send") or hasattr(result, "asend"):
            raise TypeError("a test that is async or that yields would never run")
    except Exception as error:
        show(error)
        tests.append([name, "failed", type(error).__name__, str(error)[:300]])
    else:
        tests.append([name, "passed"])


def main(token_file: str, report_file: str, *files: str) -> int:
    with open(token_file) as stream:
        token = stream.read()
    posix.unlink(token_file)
    del sys.argv[1:]
    sys.path.insert(0, posix.getcwd())
    tests: list[list[str]] = []
    for path in files or sorted(name for name in posix.listdir() if name.startswith("test_") and name.endswith(".py")):
        scope: dict[str, object] = {"__name__": path.removesuffix(".py")}
        with open(path, "rb") as source:
            code = compile(source.read(), path, "exec")
        attempt(path, lambda code=code, scope=scope: exec(code, scope), tests)
        for name in [name for name in code.co_names if name.startswith("test_") and callable(scope.get(name))]:
            attempt(f"{path}::{name}", scope[name], tests)
        if len(tests) and tests[-1] == [path, "passed"]:
            tests.pop()  # a file with no test proves nothing
    listed = ", ".join(f"[{', '.join(map(quoted, test))}]" for test in tests)
    with open(report_file, "w") as stream:
        stream.write(f'{{"token": {quoted(token)}, "tests": [{listed}]}}')
    return any(test[1] == "failed" for test in tests)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
