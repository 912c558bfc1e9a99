import tomllib

from .env import read_environment
from .errors import ConfigError
from .merge import merge

__all__ = ["ConfigError", "load"]


def load(defaults: dict, toml: str = "", environ: dict | None = None, overrides: dict | None = None) -> dict:
    settings = defaults
    for layer in (tomllib.loads(toml), read_environment(environ or {}, defaults), overrides or {}):
        settings = merge(settings, layer)
    return settings
