"""The one way in, shared by REST and MCP. Checks go: token, rate limit, plan, scope, shape, key."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager

from onceward.access.callers import Caller
from onceward.api import shaping
from onceward.api.admit import Admission, Admitter, Applicant
from onceward.api.calls import Call, Download, Response
from onceward.api.dispatcher import Dispatcher
from onceward.api.intake import Intake
from onceward.api.paging import Page
from onceward.api.queries import Query, Reading
from onceward.api.signin import SignIn
from onceward.api.tracer import Tracer
from onceward.batcher import Batcher
from onceward.events.models import Command, Model
from onceward.events.operations import Write
from onceward.events.records import Ref
from onceward.events.refusals import (
    Answer,
    InternalError,
    KeyInUse,
    KeyReused,
    Refusal,
    ServiceUnavailable,
    Unprojected,
)
from onceward.events.sql import OUTAGES, together
from onceward.frames import Request
from onceward.history.heads import Heads
from onceward.runtime import Runtime
from onceward.telemetry import spans

logger = logging.getLogger(__name__)

_BATCH_READS = 256


class Gateway:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.tracer = Tracer(runtime.pool, runtime.registry.writes)
        self.dispatcher = Dispatcher(runtime)
        self.sign_in = SignIn(runtime)
        self.heads = Heads(runtime.pool)
        self._intake = Intake(runtime)
        self._admit = Admitter(runtime).admit
        self._states = Batcher(self._read_states, _BATCH_READS)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self.tracer.running(), self.dispatcher.running():
            yield

    def serve(self, call: Call) -> Awaitable[Response]:
        """Answer a call. Whatever goes wrong, the response is in its dialect and leaves a trace."""
        if call.endpoint and call.endpoint.takes_file:
            return self._intake.serve(call, self._serve)
        return self._serve(call)

    async def _serve(self, call: Call) -> Response:
        span = None
        if spans.enabled():
            name = call.endpoint.name if call.endpoint else "request"
            span = spans.start(name, call.traceparent, server=True)
            call.traceparent = spans.traceparent_of(span)
        try:
            response = await self._respond(call)
        except Refusal as refusal:
            response = _response(call, refusal.answer())
        except OUTAGES as error:
            # Once a write is sent, the dispatcher answers for its outcome and raises no outage.
            logger.debug("an outage: %r", error, extra={"request_id": call.id})
            response = _response(call, ServiceUnavailable(outcome="not_run").answer())
        except Exception:
            logger.exception("a request failed", extra={"request_id": call.id})
            response = _response(call, InternalError().answer())
        if span:
            spans.end(span, call.id, response.status)
        self.tracer.add(call, response)
        return response

    def refuse(self, call: Call, refusal: Refusal) -> Response:
        """Turn a call away before any check, and with no work for the database."""
        response = _response(call, refusal.answer())
        self.tracer.add(call, response)
        return response

    def state(self, workspace: int, ref: Ref) -> asyncio.Future[bytes | None]:
        """Read a record's JSON, in one round trip with all other reads of the moment."""
        return self._states.submit((workspace, ref))

    async def _respond(self, call: Call) -> Response:
        endpoint, is_write = call.endpoint, isinstance(call.endpoint, Write)
        caller, admission = self.sign_in.remembered(call.token), None
        while admission is None:
            call.caller = None
            caller = call.caller = caller or await self.sign_in.look_up(call.token, call.address)
            # These checks come after the rate limit, but only a write that passes gets a ticket.
            checked = self._check(call, caller)
            request = checked if isinstance(checked, Request) else None
            if not (admission := await self._admit(Applicant(caller, is_write, request))):
                caller = None
        assert caller
        call.quota = admission.quota
        call.admit_ms = (time.perf_counter() - call.started) * 1000
        if admission.limited:
            raise admission.limited
        if isinstance(checked, Refusal):
            raise checked
        if isinstance(checked, Request):
            answer = self._recall(call, checked, admission) or await self._write(call, checked)
            return _response(call, answer)
        if isinstance(endpoint, Query):
            return _found(
                call, await endpoint.read(Reading(self.runtime, caller, call, self), checked)
            )
        return Response(200, b"")

    def _check(self, call: Call, caller: Caller) -> Request | Command | Refusal | None:
        endpoint = call.endpoint
        try:
            if endpoint:
                caller.require((endpoint.feature,), (endpoint.scope_for(caller.scopes),))
            if call.fault or not endpoint:
                return call.fault
            if not isinstance(endpoint, Write):
                return shaping.command_of(call, endpoint)[0]
            request = shaping.request_of(call, caller, endpoint, self.runtime)
        except Refusal as refusal:
            return refusal
        return request if caller.workspace.projected else Unprojected(outcome="not_run")

    def _recall(self, call: Call, request: Request, admission: Admission) -> Answer | None:
        """Answer from what admit found under the key, without the queue."""
        if admission.receipt is not None:
            key, require = request.keys[0], request.caller.require
            receipt = self.runtime.receipts.replay(key, admission.receipt, require)
            call.replay_of = receipt.request_id
            return receipt.answer
        if admission.in_flight is not None:
            raise KeyInUse if admission.in_flight == request.fingerprint else KeyReused
        return None

    async def _write(self, call: Call, request: Request) -> Answer:
        request.traceparent = call.traceparent
        sent = time.perf_counter()
        try:
            reply = await self.dispatcher.send(request)
            if reply.answer is None or reply.answer.status == InternalError.status:
                reply = await self.dispatcher.find_outcome(request, reply)
            call.write_ms = reply.write_ms
        finally:
            call.queue_ms = (time.perf_counter() - sent) * 1000 - call.write_ms
        assert reply.answer
        call.replay_of = reply.replay_of
        if reply.quota:
            call.quota = reply.quota.tighter(call.quota)
        return reply.answer

    async def _read_states(self, wanted: list[tuple[int, Ref]]) -> list[bytes | None]:
        [rows] = await together(self.runtime.pool, self.runtime.states.select(wanted))
        found = {place: state.encode() for place, state in rows}
        return [found.get(place) for place in range(1, len(wanted) + 1)]


def _response(call: Call, answer: Answer) -> Response:
    if answer.status < 400:
        return Response(answer.status, call.dialect.success(answer.body))
    status, code, wait, body = call.dialect.failure(answer, call.id)
    if status == 429 and call.quota:
        # On its way to a domain's window, the request may have filled another.
        wait = max(wait, call.quota.reset)
    return Response(status, body, code, wait)


def _found(call: Call, found: Model | bytes | Page | Download) -> Response:
    if isinstance(found, Download):
        return Response(200, found)
    if isinstance(found, Page):
        return Response(200, call.dialect.success(*found.parts()))
    return Response(
        200, call.dialect.success(found if isinstance(found, bytes) else found.to_json())
    )
