"""The queue for an analyser's measuring positions."""

import asyncio
import heapq
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count


class Positions:
    """A position that is given up is handed straight to the next in line, so that no newcomer can slip in."""

    def __init__(self, size: int):
        self._free = size
        self._queue: list[tuple[tuple, int, asyncio.Future]] = []
        self._tickets = count()

    @property
    def waiting(self) -> int:
        return sum(not turn.done() for _, _, turn in self._queue)

    @asynccontextmanager
    async def hold(self, rank: tuple) -> AsyncIterator[None]:
        await self.acquire(rank)
        try:
            yield
        finally:
            self.release()

    async def acquire(self, rank: tuple) -> None:
        if self._free:
            self._free -= 1
            return
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._queue, (rank, next(self._tickets), turn))
        try:
            await turn
        except asyncio.CancelledError:
            if turn.done() and not turn.cancelled():
                # The position had been handed over already, so it goes to the next in line.
                self.release()
            raise

    def release(self) -> None:
        while self._queue:
            _, _, turn = heapq.heappop(self._queue)
            if not turn.cancelled():
                turn.set_result(None)
                return
        self._free += 1
