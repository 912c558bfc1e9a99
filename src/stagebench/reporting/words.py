"""The report's wording and figures, in each language."""

import tomllib
from functools import cache
from pathlib import Path
from string import Formatter

LANGUAGES = ("en", "es")
UNKNOWN = "–"


@cache
def phrases() -> dict[str, list[str]]:
    return tomllib.loads((Path(__file__).with_name("templates") / "words.toml").read_text(encoding="utf-8"))


class _Formatter(Formatter):
    """In a phrase, {count:row|rows} is the number with the words that fit it."""

    def format_field(self, value: object, spec: str) -> str:
        one, bar, many = spec.partition("|")
        return f"{value} {one if str(value).lstrip('+-') == '1' else many}" if bar else format(value, spec)


_FORMATTER = _Formatter()


class Words:
    def __init__(self, language: str = "en") -> None:
        self.language = language
        self._index = LANGUAGES.index(language)

    def __call__(self, key: str, **values: object) -> str:
        return _FORMATTER.format(phrases()[key][self._index], **values)

    def each(self, keys: str) -> list[str]:
        return [self(key) for key in keys.split()]

    def number(self, value: float | None, digits: int = 0) -> str:
        if value is None:
            return UNKNOWN
        text = f"{value:,.{digits}f}"
        return text if self.language == "en" else text.translate(str.maketrans(",.", ".,"))

    def percent(self, value: float | None) -> str:
        """Never rounded up to 100 or down to 0."""
        if value is None:
            return UNKNOWN
        return f"{min(max(round(value * 100), 1), 99) if 0 < value < 1 else round(value * 100)}%"

    def share(self, part: float, whole: int) -> str:
        return self("share", part=self.number(part, int(part != int(part))), whole=self.number(whole))

    def count(self, number: int, noun: str) -> str:
        return self(f"{noun}_{'one' if number == 1 else 'many'}", count=self.number(number))

    def duration(self, seconds: float | None) -> str:
        if seconds is None:
            return UNKNOWN
        value, unit = (
            (seconds, "s") if seconds < 120 else (seconds / 60, "min") if seconds < 5400 else (seconds / 3600, "h")
        )
        return f"{self.number(value, 2 if value < 0.1 else 1 if value < 10 else 0)} {unit}"

    def multiple(self, value: float | None, base: float | None) -> str:
        return f"{self.number(value / base, 1)}×" if value is not None and base else UNKNOWN
