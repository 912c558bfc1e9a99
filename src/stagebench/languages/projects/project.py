"""What detection finds: how to install a project's dependencies, and how to run its tests."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Project:
    language: str
    folder: str
    test: str
    """As a developer would type it at the top of the repository. Empty if no JavaScript runner was found."""
    setup: str | None = None
    """A shell script, run once with network among `files`. What it leaves in /env is kept."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Never the project's source. Like `setup`, they change only when the dependencies or the layout do."""
    python: str | None = None
    system_packages: tuple[str, ...] = ()
    services: tuple[str, ...] = ()
    """Hints only: a database driver among the dependencies does not prove that the tests use it."""
    env: Mapping[str, str] = field(default_factory=dict)
    before: str | None = None
    """A shell command for each judgement to run before the tests, at the top of the repository."""
    reasons: tuple[str, ...] = ()
    fallback: "Project | None" = None
    """What to try if `setup` fails."""
