"""An edge's copy of the definitions of its environment."""

from typing import Protocol

from .changes import Change, affects_decisions
from .models import Definition, Ref
from .store import Page, Store


class Listener(Protocol):
    def invalidate(self, ref: Ref) -> None: ...

    def clear(self) -> None: ...


class Replica:
    def __init__(self, store: Store, environment: str, listener: Listener):
        self._store = store
        self._environment = environment
        self._listener = listener
        self._definitions: dict[Ref, Definition] = {}
        self._cursor: int | None = None
        self.snapshots = 0

    def get(self, ref: Ref) -> Definition | None:
        return self._definitions.get(ref)

    def keys(self, kind: str) -> list[str]:
        return sorted(ref.key for ref in self._definitions if ref.kind == kind)

    def sync(self) -> None:
        """Everything is fetched before anything is applied, so that a failure leaves the copy as it was."""
        changes = None if self._cursor is None else self._fetch(self._cursor)
        if changes is None:
            self._load_snapshot()
            return
        for change in changes:
            self._apply(change)

    def _fetch(self, after: int) -> list[Change] | None:
        """None if the log cannot bring us up to date."""
        changes = []
        while True:
            page = self._store.changes(self._environment, after)
            if not self._follows(page, after):
                return None
            changes += page.changes
            if not page.more:
                return changes
            after = page.changes[-1].sequence

    @staticmethod
    def _follows(page: Page, after: int) -> bool:
        """All environments share one sequence, so a gap in the numbers does not mean that a change is missing."""
        return page.trimmed <= after

    def _apply(self, change: Change) -> None:
        if change.new is None:
            del self._definitions[change.ref]
        else:
            self._definitions[change.ref] = change.new
        if affects_decisions(change):
            self._listener.invalidate(change.ref)
        self._cursor = change.sequence

    def _load_snapshot(self) -> None:
        snapshot = self._store.snapshot(self._environment)
        self._definitions = dict(snapshot.definitions)
        self._cursor = snapshot.sequence
        self._listener.clear()
        self.snapshots += 1
