"""Batching with no timer: a batch is whatever gathered while the last one was in flight."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Batcher(Generic[T, R]):
    """Runs one batch at a time. Its callers bound how many items can be waiting."""

    def __init__(
        self,
        run: Callable[[list[T]], Awaitable[Sequence[R]]],
        size: int,
        weigh: Callable[[T], int] | None = None,
    ) -> None:
        self._run = run
        self._size = size
        self._weigh = weigh
        self._waiting: deque[tuple[T, asyncio.Future[R]]] = deque()
        self._task: asyncio.Task[None] | None = None
        self._loop = asyncio.get_running_loop()

    def submit(self, item: T) -> asyncio.Future[R]:
        future: asyncio.Future[R] = self._loop.create_future()
        self._waiting.append((item, future))
        if self._task is None:
            self._task = self._loop.create_task(self._drain())
        return future

    async def _drain(self) -> None:
        try:
            while self._waiting:
                await self._run_once(self._take())
        finally:
            self._task = None

    def _take(self) -> list[tuple[T, asyncio.Future[R]]]:
        batch, weight = [], 0
        while self._waiting and weight < self._size:
            batch.append(next_up := self._waiting.popleft())
            weight += self._weigh(next_up[0]) if self._weigh else 1
        return batch

    async def _run_once(self, batch: list[tuple[T, asyncio.Future[R]]]) -> None:
        try:
            results = await self._run([item for item, _ in batch])
        except Exception as error:
            # After a timeout, those behind would each sit through one of their own.
            if isinstance(error, TimeoutError):
                batch += self._waiting
                self._waiting.clear()
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)
        else:
            for (_, future), result in zip(batch, results, strict=True):
                if not future.done():
                    future.set_result(result)
