"""The client for asyncio, on aiohttp."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, closing
from functools import cached_property
from typing import Self, TypeVar, cast

import aiohttp
from yarl import URL

from onceward.client.address import proxy_for
from onceward.client.errors import ClientError, NetworkError
from onceward.client.messages import CHUNK_BYTES, Request, Response, Upload
from onceward.client.operations import Operations
from onceward.client.steps import Drain, Give, Pause, Steps, Stream, advance

T = TypeVar("T")

# Calls past this many wait for a connection, so a large `gather` cannot flood the server.
CONNECTIONS = 100

_FAILURES = (aiohttp.ClientError, TimeoutError)


class AsyncClient(Operations):
    """Calls Onceward from asyncio. Keep one, since it keeps its connections open."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        if session := vars(self).pop("_session", None):
            await session.close()

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=CONNECTIONS),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=proxy_for(self.url),
        )

    async def _run(self, steps: Steps[T]) -> T:
        with closing(steps):
            outcome = None
            while not isinstance(step := advance(steps, outcome), StopIteration):
                outcome = await self._do(step)
            return cast(T, step.value)

    async def _iterate(self, steps: Stream[T]) -> AsyncIterator[T]:
        with closing(steps):
            outcome = None
            while not isinstance(step := advance(steps, outcome), StopIteration):
                if isinstance(step, Give):
                    for item in step.items:
                        yield item
                elif isinstance(step, Drain):
                    async with aclosing(step.response.chunks) as chunks:
                        async for chunk in chunks:
                            for item in step.items_in(chunk):
                                yield item
                else:
                    outcome = await self._do(step)

    async def _do(self, step: Request | Pause) -> Response | NetworkError | None:
        if isinstance(step, Pause):
            await asyncio.sleep(step.seconds)
            return None
        try:
            # aiohttp times a silent answer, but not a server that stops taking an upload.
            async with asyncio.timeout(None) as stall:
                return await self._exchange(step, stall)
        except _FAILURES as error:
            if isinstance(error.__cause__, ClientError):
                raise error.__cause__ from None  # The upload's own fault, not the network's.
            return NetworkError.at(self.url, error)

    async def _exchange(self, request: Request, stall: asyncio.Timeout) -> Response:
        body, seconds = request.body, request.timeout_seconds
        response = await self._session.request(
            request.method,
            URL(request.url, encoded=True),
            data=_sending(body, stall, seconds) if isinstance(body, Upload) else body,
            headers=request.headers,
            timeout=aiohttp.ClientTimeout(sock_connect=seconds, sock_read=seconds),
            allow_redirects=False,
        )
        if request.streams and response.status < 300:
            return Response(response.status, response.headers, chunks=self._chunks(response))
        async with response:
            return Response(response.status, response.headers, await response.read())

    async def _chunks(self, response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
        try:
            async with response:
                async for chunk in response.content.iter_chunked(CHUNK_BYTES):
                    yield chunk
        except _FAILURES as error:
            raise NetworkError.at(self.url, error) from error


async def _sending(upload: Upload, stall: asyncio.Timeout, seconds: float) -> AsyncIterator[bytes]:
    chunks, loop = iter(upload), asyncio.get_running_loop()
    while chunk := await asyncio.to_thread(next, chunks, b""):
        stall.reschedule(loop.time() + seconds)
        yield chunk
