"""What a repository needs beyond the judge filesystem: environments/NAME.toml in a suite."""

from pathlib import Path
from typing import Self

from pydantic import model_validator

from stagebench.configuration.files import read_toml
from stagebench.configuration.validation import Settings, parse


class Environment(Settings):
    setup: str | None = None
    """A shell command, run once with network. What it leaves in /env is there, read-only, in every judgement."""
    image: str | None = None
    env: dict[str, str] = {}

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not (self.setup or self.image or self.env):
            raise ValueError('needs "setup", "image" or "env"')
        return self


def load_environment(path: Path) -> Environment:
    return parse(Environment, read_toml(path), str(path))
