"""Turns environment variables into a layer of settings."""

from .errors import ConfigError

PREFIX = "APP_"
TRUE_WORDS = ("true", "yes", "on", "1")
FALSE_WORDS = ("false", "no", "off", "0")


def _default_for(keys: list[str], defaults: dict):
    node = defaults
    for key in keys:
        if not isinstance(node, dict) or key not in node:
            return None
        node = node[key]
    return None if isinstance(node, dict) else node


def _to_bool(text: str) -> bool:
    word = text.lower()
    if word in TRUE_WORDS:
        return True
    if word in FALSE_WORDS:
        return False
    raise ValueError(text)


def _convert(text: str, default):
    if isinstance(default, bool):
        return _to_bool(text)
    if isinstance(default, list):
        return [item.strip() for item in text.split(",") if item.strip()]
    return type(default)(text)


def read_environment(environ: dict, defaults: dict) -> dict:
    layer = {}
    for name, text in environ.items():
        if text is None or not name.startswith(PREFIX):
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
        except (TypeError, ValueError):
            raise ConfigError(".".join(keys), f"{name} is not a valid {type(default).__name__}") from None
    return layer
