"""Lays one layer of settings over another."""

from copy import deepcopy

from .errors import ConfigError


def merge(base: dict, layer: dict, prefix: str = "") -> dict:
    """Returns new settings that share no dict or list with `base` or `layer`."""
    merged = {key: deepcopy(value) for key, value in base.items()}
    for key, value in layer.items():
        path = f"{prefix}{key}"
        if key not in base:
            raise ConfigError(path, "unknown setting")
        if value is None:
            continue
        if isinstance(value, dict) != isinstance(base[key], dict):
            raise ConfigError(path, "a table and a plain value cannot replace each other")
        if isinstance(value, dict):
            merged[key] = merge(base[key], value, f"{path}.")
        else:
            merged[key] = deepcopy(value)
    return merged
