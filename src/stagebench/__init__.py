"""stagebench: which model, on your own GPU, can be trusted with your code.

The names below are the whole Python interface. They load on first use, because pytest imports this package
in every project that shares its environment.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stagebench.judging.runners import cargo, go_test, minitest, node_test, pytest_suite
    from stagebench.solvers.contract import read_delivery

__all__ = ["cargo", "go_test", "minitest", "node_test", "pytest_suite", "read_delivery"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'stagebench' has no attribute {name!r}")
    home = "solvers.contract" if name == "read_delivery" else "judging.runners"
    return getattr(import_module(f"stagebench.{home}"), name)
