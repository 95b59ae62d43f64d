"""Any call to the API: its key, its retries, its errors and its pages."""

import uuid
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from onceward.client import address, retries
from onceward.client.errors import ApiError, BadArgument, HeldForApproval, NetworkError
from onceward.client.messages import (
    Fields,
    Reply,
    Request,
    Response,
    Upload,
    body_of,
    fill,
    query_of,
)
from onceward.client.models import Approval, Model
from onceward.client.steps import Drain, Give, Pause, Steps, Stream, iterating, returning

M = TypeVar("M", bound=Model)
T = TypeVar("T")

# Well past the server's write deadline, so that the server is the one to settle a slow write.
TIMEOUT_SECONDS = 30.0
PAGE_RECORDS = 1_000


class _Refusal(msgspec.Struct):
    code: str
    message: str
    details: dict[str, Any] | None = None


class _Failure(msgspec.Struct):
    error: _Refusal


class Core:
    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout_seconds: float = TIMEOUT_SECONDS,
        max_retries: int = len(retries.BACKOFF_SECONDS),
        on_retry: Callable[[ApiError | NetworkError, float], object] | None = None,
    ) -> None:
        """`on_retry` is told of each failure that will be retried, and the seconds until then."""
        self.url, token = address.resolve(url, token)
        self.timeout_seconds = timeout_seconds
        self.max_retries = max_retries
        self.on_retry = on_retry
        self._headers = {"authorization": f"Bearer {token}", "user-agent": "onceward-python"}

    @returning
    def call(
        self,
        route: str,
        fields: Fields | None = None,
        *,
        key: str | None = None,
        if_match: int | None = None,
    ) -> Steps[Reply]:
        """Call any operation, as `call("POST /orders/{id}/cancel", {"id": id, "reason": "x"})`.

        Fields that the path does not name go in the query of a GET, and otherwise in the body.
        """
        return self._call(route, fields or {}, key, if_match)

    @iterating
    def pages(self, route: str, fields: Fields | None = None) -> Stream[Reply]:
        """Give each page of any list. The next is fetched only when it is asked for."""
        return self._pages(route, fields or {}, lambda reply: [reply])

    @iterating
    def items(self, route: str, fields: Fields | None = None) -> Stream[dict[str, Any]]:
        """Give each item of any list."""
        return self._pages(route, fields or {}, lambda reply: list(reply.data))

    @iterating
    def download(self, route: str, fields: Fields | None = None) -> Stream[bytes]:
        """Give a file in chunks. Once it has begun, a break is raised and not retried."""
        return self._download(route, fields or {})

    def _call(
        self,
        route: str,
        fields: Fields,
        key: str | None = None,
        if_match: int | None = None,
        upload: Upload | None = None,
    ) -> Steps[Reply]:
        request = self._request(route, fields, key, if_match, upload)
        return _reply(request, (yield from self._send(request)))

    def _one(
        self,
        model: type[M],
        route: str,
        fields: Fields,
        key: str | None = None,
        if_match: int | None = None,
    ) -> Steps[M]:
        return model.of((yield from self._call(route, fields, key, if_match)))

    def _all(self, model: type[M], route: str, fields: Fields) -> Stream[M]:
        return self._pages(route, fields, model.all_of)

    def _pages(self, route: str, fields: Fields, read: Callable[[Reply], list[T]]) -> Stream[T]:
        fields = {"limit": PAGE_RECORDS, **fields}
        while True:
            reply = yield from self._call(route, fields)
            yield Give(read(reply))
            if not (cursor := reply.body.get("nextCursor")):
                return
            fields["cursor"] = cursor

    def _download(self, route: str, fields: Fields) -> Stream[bytes]:
        return self._stream(route, fields, lambda chunk: [chunk])

    def _stream(self, route: str, fields: Fields, read: Callable[[bytes], list[T]]) -> Stream[T]:
        request = self._request(route, fields)
        request.streams = True
        yield Drain((yield from self._send(request)), read)

    def _request(
        self,
        route: str,
        fields: Fields,
        key: str | None = None,
        if_match: int | None = None,
        upload: Upload | None = None,
    ) -> Request:
        method, _, path = route.partition(" ")
        if method not in ("GET", "POST", "PUT", "PATCH", "DELETE") or not path.startswith("/"):
            raise BadArgument(f"{route!r} is not a route, such as 'POST /orders/{{id}}/cancel'")
        rest, headers = dict(fields), self._headers.copy()
        url = f"{self.url}/v1{fill(path, rest)}"
        if method == "GET":
            return Request(method, url + query_of(rest), headers, None, self._timeout(rest))
        headers["idempotency-key"] = str(uuid.uuid4()) if key is None else _sendable(key)
        if if_match is not None:
            headers["if-match"] = f'"{if_match:d}"'
        if upload:
            headers["content-type"] = "application/octet-stream"
            headers["content-length"] = str(upload.size)
            return Request(method, url + query_of(rest), headers, upload, self.timeout_seconds)
        headers["content-type"] = "application/json"
        return Request(method, url, headers, body_of(rest), self.timeout_seconds)

    def _timeout(self, query: Fields) -> float:
        """A long poll is silent for as long as it was asked to wait."""
        return self.timeout_seconds + float(query.get("wait") or 0)

    def _send(self, request: Request) -> Steps[Response]:
        retried = 0
        while True:
            outcome: Response | NetworkError = yield request
            if isinstance(outcome, Response) and outcome.status < 300:
                return outcome
            error = _error(outcome) if isinstance(outcome, Response) else outcome
            error.key = request.headers.get("idempotency-key")
            if retried >= self.max_retries or (wait := retries.wait_after(error, retried)) is None:
                raise error
            if self.on_retry:
                self.on_retry(error, wait)
            yield Pause(wait)
            retried += 1


def _sendable(key: str) -> str:
    # HTTP drops the space around a header, which would make two keys one.
    if not key or key != key.strip() or not key.isprintable():
        raise BadArgument("a key should be printable text, with no space at either end")
    return key


def _reply(request: Request, response: Response) -> Reply:
    key = request.headers.get("idempotency-key")
    try:
        body = msgspec.json.decode(response.body)
        data = body["data"]
    except (msgspec.DecodeError, KeyError, TypeError):
        error = _error(response)
        error.key = key
        raise error from None
    if response.status == 202 and list(data) == ["approval"]:
        held = HeldForApproval(msgspec.convert(data["approval"], Approval))
        held.key = key
        raise held
    return Reply(response.status, body, response.headers, key)


def _error(response: Response) -> ApiError:
    try:
        refusal = msgspec.json.decode(response.body, type=_Failure).error
    except msgspec.DecodeError:
        refusal = _Refusal(
            "unexpected_answer", "This answer is not Onceward's. Check the URL, and any proxy."
        )
    wait = response.headers.get("retry-after", "")
    return ApiError(
        response.status,
        refusal.code,
        refusal.message,
        refusal.details,
        request_id=response.headers.get("x-request-id", ""),
        retry_after=int(wait) if wait.isdecimal() else None,
        replayed="idempotent-replayed" in response.headers,
    )
