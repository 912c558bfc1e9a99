"""The official protocol of each family."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    budget: int = 16_384
    """Output tokens for one reply, the same for every model."""
    ladder: bool = False
    repetitions: int = 1


SERIES = {"realistic": ("small", "hard")}
_RULES = {
    ("mined", None): Rules(budget=32_768),
    ("swebench", None): Rules(budget=32_768),
    ("scratch", None): Rules(budget=32_768),
    ("realistic", "small"): Rules(ladder=True),
    ("realistic", "hard"): Rules(budget=49_152, ladder=True, repetitions=2),
}


def rules_for(family: str, series: str | None) -> Rules:
    return _RULES.get((family, series), Rules())
