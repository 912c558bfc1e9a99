"""Results by definition and user, with a record of which definitions were read to get them."""

from collections import OrderedDict, defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from .models import Decision, Ref


class Entry(NamedTuple):
    decision: Decision
    expires: float


class Cache:
    def __init__(self, capacity: int):
        if capacity < 1:
            raise ValueError("the capacity must be positive")
        self._capacity = capacity
        self._entries: OrderedDict[tuple[Ref, Hashable], Entry] = OrderedDict()
        self._users: dict[Ref, set[Hashable]] = defaultdict(set)
        self._reads: dict[Ref, set[Ref]] = defaultdict(set)
        self._readers: dict[Ref, set[Ref]] = defaultdict(set)

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, ref: Ref, user: Hashable, now: float) -> Entry | None:
        entry = self._entries.get((ref, user))
        if entry is None:
            return None
        if entry.expires <= now:
            self._remove(ref, user)
            return None
        self._entries.move_to_end((ref, user))
        return entry

    def put(self, ref: Ref, user: Hashable, entry: Entry, reads: Iterable[Ref]) -> None:
        """Store a result that `get` did not have. `reads` are the definitions that `ref` itself consulted."""
        self._entries[ref, user] = entry
        self._users[ref].add(user)
        for read in reads:
            self._reads[ref].add(read)
            self._readers[read].add(ref)
        if len(self._entries) > self._capacity:
            self._remove(*next(iter(self._entries)))

    def invalidate(self, ref: Ref) -> None:
        """Discard the results of a definition, and all that were built on them."""
        waiting = [ref]
        while waiting:
            stale = waiting.pop()
            waiting.extend(self._readers.pop(stale, ()))
            for user in list(self._users.get(stale, ())):
                self._remove(stale, user)
            self._unlink(stale)

    def clear(self) -> None:
        for table in (self._entries, self._users, self._reads, self._readers):
            table.clear()

    def _remove(self, ref: Ref, user: Hashable) -> None:
        del self._entries[ref, user]
        self._users[ref].remove(user)
        if not self._users[ref]:
            # Its links stay, since results that were built on it may still be here.
            del self._users[ref]

    def _unlink(self, ref: Ref) -> None:
        for read in self._reads.pop(ref, ()):
            self._readers[read].discard(ref)
            if not self._readers[read]:
                del self._readers[read]
