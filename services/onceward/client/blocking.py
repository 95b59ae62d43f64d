"""The client that blocks, on urllib3."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from typing import Any, Self, TypeVar, cast

import urllib3

from onceward.client.address import proxy_for
from onceward.client.errors import NetworkError
from onceward.client.messages import CHUNK_BYTES, Request, Response
from onceward.client.operations import Operations
from onceward.client.steps import Drain, Give, Pause, Steps, Stream, advance

T = TypeVar("T")

# More threads than this still work, on connections that are not kept.
KEPT_CONNECTIONS = 100


class Client(Operations):
    """Calls Onceward. Keep one, since it keeps its connections open. Threads may share it."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if pools := vars(self).pop("_pools", None):
            pools.connection_from_url(self.url).close()
            pools.clear()

    @cached_property
    def _pools(self) -> urllib3.PoolManager:
        if not (proxy := proxy_for(self.url)):
            return urllib3.PoolManager(maxsize=KEPT_CONNECTIONS)
        login = urllib3.make_headers(
            proxy_basic_auth=urllib3.util.parse_url(proxy).auth_decoded_joined
        )
        return urllib3.ProxyManager(proxy, proxy_headers=login, maxsize=KEPT_CONNECTIONS)

    def _run(self, steps: Steps[T]) -> T:
        with closing(steps):
            outcome = None
            while not isinstance(step := advance(steps, outcome), StopIteration):
                outcome = self._do(step)
            return cast(T, step.value)

    def _iterate(self, steps: Stream[T]) -> Iterator[T]:
        with closing(steps):
            outcome = None
            while not isinstance(step := advance(steps, outcome), StopIteration):
                if isinstance(step, Give):
                    yield from step.items
                elif isinstance(step, Drain):
                    with closing(step.response.chunks) as chunks:
                        for chunk in chunks:
                            yield from step.items_in(chunk)
                else:
                    outcome = self._do(step)

    def _do(self, step: Request | Pause) -> Response | NetworkError | None:
        if isinstance(step, Pause):
            time.sleep(step.seconds)
            return None
        try:
            return self._exchange(step)
        except urllib3.exceptions.HTTPError as error:
            return NetworkError.at(self.url, error)

    def _exchange(self, request: Request) -> Response:
        # As bytes, since text would be sent as Latin-1.
        headers: Any = {name: value.encode() for name, value in request.headers.items()}
        response = self._pools.urlopen(
            request.method,
            request.url,
            body=request.body,
            headers=headers,
            timeout=request.timeout_seconds,
            retries=False,
            redirect=False,
            preload_content=not request.streams,
        )
        if request.streams and response.status < 300:
            return Response(response.status, response.headers, chunks=self._chunks(response))
        return Response(response.status, response.headers, response.data)

    def _chunks(self, response: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
        try:
            yield from response.stream(CHUNK_BYTES)
        except urllib3.exceptions.HTTPError as error:
            raise NetworkError.at(self.url, error) from error
        finally:
            response.close()
            response.release_conn()
