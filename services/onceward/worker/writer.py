"""Deciding live requests: replay each, refuse it, or write it, and commit them all together."""

import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from onceward import tickets
from onceward.approvals.holding import hold
from onceward.events import ids
from onceward.events.entries import Origin
from onceward.events.operations import Operation, Write
from onceward.events.refusals import InternalError, Refusal, Unprojected
from onceward.events.sql import OUTAGES
from onceward.frames import Reply, Request
from onceward.projections.receipts import Receipt
from onceward.runtime import Runtime
from onceward.telemetry import spans
from onceward.worker.ledger import Decision, Ledger
from onceward.worker.procedures import Procedure, Step, decide_alone
from onceward.worker.turn import Turn, take_turn

logger = logging.getLogger(__name__)


async def write(runtime: Runtime, requests: Sequence[Request]) -> dict[str, Reply]:
    """Commit and return the replies. A request whose workspace is busy gets none yet.

    A procedure must come alone. An outage is raised, and the outcome is then unknown.
    """
    started = time.perf_counter()
    try:
        replies = await _write(runtime, list({r.id: r for r in requests}.values()))
    except OUTAGES:
        raise
    except Exception:
        if len(requests) == 1:
            logger.exception("a write failed", extra={"request_id": requests[0].id})
            return {requests[0].id: Reply(requests[0].id, InternalError().answer())}
        # One bad command fails alone: halve the batch until it stands by itself.
        half = len(requests) // 2
        first = await write(runtime, requests[:half])
        return await write(runtime, requests[half:]) | first
    elapsed_ms = (time.perf_counter() - started) * 1000
    for reply in replies.values():
        reply.write_ms = elapsed_ms
    if spans.enabled():
        for request in requests:
            if answer := request.id in replies and replies[request.id].answer:
                span = spans.start("commit", request.traceparent, server=False, ago_ms=elapsed_ms)
                spans.end(span, request.id, answer.status)
    return replies


def is_procedure(runtime: Runtime, request: Request) -> bool:
    return isinstance(runtime.registry.writes.get(request.operation), Procedure)


async def _write(runtime: Runtime, requests: list[Request]) -> dict[str, Reply]:
    alone = is_procedure(runtime, requests[0])
    async with take_turn(runtime, {r.caller.workspace.id for r in requests}, wait=alone) as turn:
        held = [r for r in requests if r.caller.workspace.id in turn.ledgers]
        live = await _take_tickets(turn, held)
        batch = _Batch(turn)
        if alone and live:
            await batch.decide_procedure(live[0])
        decided = await turn.settle(partial(batch.run, live), len(live))
        for effect in batch.effects:
            await effect()
        await turn.store()
    for request_id, bug in batch.bugs:
        logger.error("a rule failed", exc_info=bug, extra={"request_id": request_id})
    return {r.id: decided.get(r.id) or Reply(r.id, None) for r in held}


async def _take_tickets(turn: Turn, requests: list[Request]) -> list[Request]:
    """Return the requests that may run, with all that they are sure to need loaded."""
    catalog = turn.runtime.catalog
    for request in requests:
        workspace = request.caller.workspace
        ledger = turn.ledgers[workspace.id]
        for key in request.keys:
            ledger.stored_receipts.want(key.digest)
        if operation := catalog.operations.get(request.operation):
            if operation.record and ids.ID.fullmatch(request.record_id):
                kind = catalog.kind_of_record[operation.record]
                ledger.stored_states.want((kind.name, request.record_id))
            if operation.window:
                ledger.stored_windows.want(workspace.limit(operation.window))
    [taken] = await turn.load(tickets.take(requests))
    live = {request_id for request_id, in_time in taken if in_time}
    return [request for request in requests if request.id in live]


class _Batch:
    """The pure part of a turn, which may run more than once."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._runtime = turn.runtime
        self._procedure: Decision | Receipt | Refusal | None = None
        self.effects: list[Callable[[], Awaitable[None]]] = []
        self.bugs: list[tuple[str, Exception]] = []

    async def decide_procedure(self, request: Request) -> None:
        """A procedure reads with SQL, so it is decided ahead of the pure part."""
        ledger = self._turn.ledgers[request.caller.workspace.id]
        try:
            if ledger.head.projected and not ledger.recall(request.keys, request.caller):
                self._procedure = await decide_alone(Step(self._turn, ledger, request))
        except Refusal as refusal:
            self._procedure = refusal

    def run(self, requests: list[Request]) -> dict[str, Reply]:
        self.effects, self.bugs = [], []
        replies = {}
        for request in requests:
            try:
                reply = self._reply(self._turn.ledgers[request.caller.workspace.id], request)
            except Refusal as refusal:
                reply = Reply(request.id, refusal.answer())
            except Exception as bug:
                self.bugs.append((request.id, bug))
                reply = Reply(request.id, InternalError().answer())
            replies[request.id] = reply
        return replies

    def _reply(self, ledger: Ledger, request: Request) -> Reply:
        """A refusal that escapes from here is not a rule of the write, and is not logged."""
        if not ledger.head.projected:
            raise Unprojected(outcome="not_run")
        if receipt := ledger.recall(request.keys, request.caller):
            return Reply(request.id, receipt.answer, receipt.request_id)
        operation = self._runtime.registry.writes[request.operation]
        origin = Origin(operation.name, request.id, request.caller.token)
        try:
            decision = self._decide(ledger, operation, request)
            if isinstance(decision, Receipt):
                return Reply(request.id, decision.answer, decision.request_id)
            return self._accept(ledger, operation, request, origin, decision)
        except Refusal as refusal:
            if not refusal.is_a_rule:
                raise
            kept = request.keys[:1] if request.keeps_refusals else []
            kept = [] if refusal.strategy == "backoff" else kept
            return Reply(request.id, ledger.refuse(origin, refusal, request.record_id, kept))

    def _decide(self, ledger: Ledger, operation: Write, request: Request) -> Decision | Receipt:
        if isinstance(operation, Operation):
            command = operation.command.model_validate_json(request.command)
            return ledger.decide(
                operation, request.caller, command, request.record_id, request.versions
            )
        if isinstance(self._procedure, Decision | Receipt):
            return self._procedure
        raise self._procedure or RuntimeError("a procedure needs a turn to itself")

    def _accept(
        self, ledger: Ledger, operation: Write, request: Request, origin: Origin, decision: Decision
    ) -> Reply:
        change, answer = ledger.stage(decision)
        keys = request.keys
        if request.caller.needs_approval and (operation.sensitive or decision.sensitive):
            decision = hold(self._runtime, ledger, request, decision)
            change, answer = ledger.stage(decision)
            keys = [key for key in keys if key.lifetime_seconds is not None]

        quota = None
        if decision.origin:
            origin, operation = (
                decision.origin,
                self._runtime.registry.writes[decision.origin.operation],
            )
        if operation.window and answer.status == 201:
            limit = request.caller.workspace.limit(operation.window)
            quota = ledger.quota(limit)
            if quota.remaining == 0:
                return Reply(request.id, limit.refusal(quota.reset).answer(), quota=quota)
        ledger.write(origin, decision, change, answer, [*keys, *decision.keys])
        if quota:
            ledger.count(limit)
            quota.remaining -= 1
        if decision.effect:
            self.effects.append(decision.effect)
        return Reply(request.id, answer, quota=quota)
