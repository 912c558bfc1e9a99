"""Turns environment variables into a layer of settings."""

from .errors import ConfigError

PREFIX = "APP_"


def _default_for(keys: list[str], defaults: dict):
    node = defaults
    for key in keys:
        if not isinstance(node, dict) or key not in node:
            return None
        node = node[key]
    return None if isinstance(node, dict) else node


def _convert(text: str, default):
    if isinstance(default, list):
        return [item.strip() for item in text.split(",") if item.strip()]
    return type(default)(text)


def read_environment(environ: dict, defaults: dict) -> dict:
    layer = {}
    for name, text in environ.items():
        if not name.startswith(PREFIX):
            continue
        keys = name.removeprefix(PREFIX).lower().split("__")
        default = _default_for(keys, defaults)
        if default is None:
            continue
        table = layer
        for key in keys[:-1]:
            table = table.setdefault(key, {})
        try:
            table[keys[-1]] = _convert(text, default)
        except ValueError:
            raise ConfigError(".".join(keys), f"{name} is not a valid {type(default).__name__}") from None
    return layer
