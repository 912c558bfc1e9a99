"""Groups of assays that a ward can ask for by one name, such as a renal panel."""

from collections.abc import Collection, Iterable

from .errors import Refused


class Panels:
    def __init__(self, assays: Collection[str]):
        self._assays = assays
        self._panels: dict[str, tuple[str, ...]] = {}

    def define(self, name: str, members: Iterable[str]) -> None:
        """Its members are assays, and panels that have been defined already."""
        if name in self._assays or name in self._panels:
            raise ValueError(f"the name {name} is taken")
        assays = self.expand(members)
        if not assays:
            raise ValueError(f"the panel {name} is empty")
        self._panels[name] = tuple(assays)

    def expand(self, names: Iterable[str]) -> list[str]:
        """The assays on a request form, each once, in the order of their first mention."""
        assays = []
        for name in names:
            if name in self._panels:
                assays += self._panels[name]
            elif name in self._assays:
                assays.append(name)
            else:
                raise Refused(f"we do not offer {name}")
        return list(dict.fromkeys(assays))
