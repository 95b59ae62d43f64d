"""Staging a job's file, before the write that makes the job."""

import asyncio
import json
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import cast

from starlette.requests import ClientDisconnect

from onceward.access import callers
from onceward.access.callers import Caller
from onceward.api import shaping
from onceward.api.calls import Call, Response
from onceward.events.operations import Write
from onceward.events.refusals import (
    InternalError,
    InvalidRequest,
    Refusal,
    RequestTimeout,
    ServiceUnavailable,
    Unauthorized,
)
from onceward.events.sql import OUTAGES
from onceward.jobs import limits, operations, uploads
from onceward.jobs.views import NewJob
from onceward.runtime import Runtime

logger = logging.getLogger(__name__)


class Intake:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._receiving: Counter[int] = Counter()

    async def serve(self, call: Call, serve: Callable[[Call], Awaitable[Response]]) -> Response:
        """Stage the file, then `serve` the call with the file's hash in its place.

        A fault found here waits its turn among the gateway's checks.
        """
        staged_in, held, keep = 0, False, False
        try:
            try:
                body = _take_file(call)
                caller, held = await self._check(call)
                with self._place(caller.workspace.id):
                    staged_in = caller.workspace.id
                    await self._stage(call, caller, body, held)
            except Refusal as fault:
                call.fault = fault
            except OUTAGES:
                call.fault = ServiceUnavailable(outcome="not_run")
            except ClientDisconnect:
                raise
            except Exception:
                logger.exception("an upload failed", extra={"request_id": call.id})
                call.fault = InternalError()
            response = await serve(call)
            # A 202 has given the file to a job or to an approval.
            keep = response.status == 202 and not call.replay_of
            # A write may commit behind a 5xx. `discard` spares a file that a job has claimed, but
            # cannot tell that an approval waits for one.
            keep |= response.status >= 500 and not call.fault and held
            return response
        finally:
            if staged_in and not keep:
                with suppress(*OUTAGES):  # It expires all the same.
                    await uploads.discard(self._runtime.pool, staged_in, call.id)

    async def _check(self, call: Call) -> tuple[Caller, bool]:
        """Refuse what is sure to be refused, before a byte is stored. Say if it needs approval."""
        runtime, endpoint = self._runtime, cast(Write, call.endpoint)
        [caller] = await callers.by_digest(runtime.pool, [callers.digest_of(call.token or "")])
        if caller is None:
            raise Unauthorized
        options = cast(NewJob, shaping.command_of(call, endpoint)[0])
        operation = operations.allowed(runtime.catalog, caller, options.operation)
        if call.fault:
            raise call.fault
        if options.file or options.rows is not None:
            raise InvalidRequest.at("file" if options.file else "rows", "Unknown field")
        shaping.request_of(call, caller, endpoint, runtime)
        return caller, caller.needs_approval and operation.sensitive and not options.dry_run

    @contextmanager
    def _place(self, workspace: int) -> Iterator[None]:
        if (
            self._receiving.total() >= limits.UPLOADS_PER_INGRESS
            or self._receiving[workspace] >= limits.UPLOADS_PER_WORKSPACE
        ):
            raise ServiceUnavailable("Too many uploads are under way.", outcome="not_run")
        self._receiving[workspace] += 1
        try:
            yield
        finally:
            self._receiving -= Counter([workspace])

    async def _stage(
        self, call: Call, caller: Caller, body: AsyncIterator[bytes], held: bool
    ) -> None:
        try:
            async with asyncio.timeout(limits.UPLOAD_SECONDS) as deadline:
                sha256, size = await uploads.receive(
                    self._runtime, caller, call.id, body, held=held
                )
        except TimeoutError:
            if deadline.expired():
                raise RequestTimeout from None
            raise
        if size == 0:
            raise InvalidRequest.at("body", "Should be the file, and is empty")
        call.body = {**cast(dict[str, object], call.body), "file": sha256}


def _take_file(call: Call) -> AsyncIterator[bytes]:
    """Leave only the options in a call. Inline rows become a JSON file, and so stay off the log."""
    options = dict(call.body) if isinstance(call.body, dict) else {}
    rows, call.body = options.pop("rows", None), options
    return call.upload or _inline(rows)


async def _inline(rows: object) -> AsyncIterator[bytes]:
    if not (isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows)):
        raise InvalidRequest.at("rows", "Should be a list with an object for each row")
    # In one order, since the order of members must not tell two requests apart.
    yield json.dumps(rows, sort_keys=True).encode()
