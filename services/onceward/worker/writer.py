"""Deciding live requests: replay each, refuse it, or write it, and commit them all together."""

import logging
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct

from onceward import tickets
from onceward.approvals.holding import hold
from onceward.events.entries import Origin
from onceward.events.operations import Write
from onceward.events.refusals import InternalError, Refusal, Unprojected
from onceward.events.sql import OUTAGES
from onceward.frames import Reply, Request
from onceward.projections.receipts import Receipt
from onceward.runtime import Runtime
from onceward.telemetry import spans
from onceward.turns.ledger import Decision, Ledger
from onceward.turns.procedures import Step, decide_alone
from onceward.turns.trial import EmptyWorkspace, Trial
from onceward.turns.turn import Turn, take_turn

logger = logging.getLogger(__name__)


class Attempt(Struct, gc=False):
    request: Request
    trial: Trial | None
    """None for a procedure, and for a command that this worker cannot read."""


def prepare(runtime: Runtime, requests: Iterable[Request]) -> list[Attempt]:
    """Do what needs no state, and so no lock."""
    empty, attempts = EmptyWorkspace(runtime.catalog), []
    for request in requests:
        attempts.append(attempt := Attempt(request, None))
        with suppress(Exception):  # It fails again in a turn of its own, and is answered there.
            if operation := runtime.catalog.operations.get(request.operation):
                command = operation.command.model_validate_json(request.command)
                trial = Trial(
                    operation, request.caller, command, request.record_id, request.versions
                )
                attempt.trial = empty.run(trial)
    return attempts


async def write(runtime: Runtime, attempts: Sequence[Attempt]) -> dict[str, Reply]:
    """Commit and return the replies. A request whose workspace is busy gets none yet.

    An attempt with no trial must come alone. An outage is raised, and the outcome is then unknown.
    """
    started = time.perf_counter()
    try:
        replies = await _write(runtime, list({a.request.id: a for a in attempts}.values()))
    except OUTAGES:
        raise
    except Exception:
        if len(attempts) == 1:
            request_id = attempts[0].request.id
            logger.exception("a write failed", extra={"request_id": request_id})
            return {request_id: Reply(request_id, InternalError().answer())}
        # One bad command fails alone: halve the batch until it stands by itself.
        half = len(attempts) // 2
        first = await write(runtime, attempts[:half])
        return await write(runtime, attempts[half:]) | first
    elapsed_ms = (time.perf_counter() - started) * 1000
    for reply in replies.values():
        reply.write_ms = elapsed_ms
    if spans.enabled():
        for request in (attempt.request for attempt in attempts):
            if answer := request.id in replies and replies[request.id].answer:
                span = spans.start("commit", request.traceparent, server=False, ago_ms=elapsed_ms)
                spans.end(span, request.id, answer.status)
    return replies


async def _write(runtime: Runtime, attempts: list[Attempt]) -> dict[str, Reply]:
    alone = attempts[0].trial is None
    workspaces = {attempt.request.caller.workspace.id for attempt in attempts}
    async with take_turn(runtime, workspaces, wait=alone) as turn:
        held = [a for a in attempts if a.request.caller.workspace.id in turn.ledgers]
        live = await _take_tickets(turn, held)
        batch = _Batch(turn)
        if alone and live:
            await batch.decide_alone(live[0].request)
        decided = await turn.settle(partial(batch.run, live), len(live))
        for effect in batch.effects:
            await effect()
        await turn.store()
    for request_id, bug in batch.bugs:
        logger.error("a rule failed", exc_info=bug, extra={"request_id": request_id})
    return {(id_ := a.request.id): decided.get(id_) or Reply(id_, None) for a in held}


async def _take_tickets(turn: Turn, attempts: list[Attempt]) -> list[Attempt]:
    """Return the attempts that may run, with all that they are known to need loaded."""
    for attempt in attempts:
        workspace = attempt.request.caller.workspace
        ledger = turn.ledgers[workspace.id]
        for key in attempt.request.keys:
            ledger.stored_receipts.want(key.digest)
        if trial := attempt.trial:
            trial.want(ledger)
            if trial.operation.window:
                ledger.stored_windows.want(workspace.limit(trial.operation.window))
    [taken] = await turn.load(tickets.take(attempt.request for attempt in attempts))
    live = {request_id for request_id, in_time in taken if in_time}
    return [attempt for attempt in attempts if attempt.request.id in live]


class _Batch:
    """The pure part of a turn, which may run more than once."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._runtime = turn.runtime
        self._alone: Decision | Receipt | Refusal | None = None
        self.effects: list[Callable[[], Awaitable[None]]] = []
        self.bugs: list[tuple[str, Exception]] = []

    async def decide_alone(self, request: Request) -> None:
        """A procedure reads with SQL, so it is decided ahead of the pure part."""
        ledger = self._turn.ledgers[request.caller.workspace.id]
        try:
            if ledger.head.projected and not ledger.recall(request.keys, request.caller):
                self._alone = await decide_alone(Step(self._turn, ledger, request))
        except Refusal as refusal:
            self._alone = refusal

    def run(self, attempts: list[Attempt]) -> dict[str, Reply]:
        self.effects, self.bugs = [], []
        replies = {}
        for attempt in attempts:
            request = attempt.request
            try:
                reply = self._reply(request, attempt.trial)
            except Refusal as refusal:
                reply = Reply(request.id, refusal.answer())
            except Exception as bug:
                self.bugs.append((request.id, bug))
                reply = Reply(request.id, InternalError().answer())
            replies[request.id] = reply
        return replies

    def _reply(self, request: Request, trial: Trial | None) -> Reply:
        """A refusal that escapes from here is not a rule of the write, and is not logged."""
        ledger = self._turn.ledgers[request.caller.workspace.id]
        if not ledger.head.projected:
            raise Unprojected(outcome="not_run")
        if receipt := ledger.recall(request.keys, request.caller):
            return Reply(request.id, receipt.answer, receipt.request_id)
        operation = self._runtime.registry.writes[request.operation]
        origin = Origin(operation.name, request.id, request.caller.token)
        try:
            decision = trial.decide(ledger) if trial else self._decided_alone()
            if isinstance(decision, Receipt):
                return Reply(request.id, decision.answer, decision.request_id)
            return self._accept(ledger, operation, request, origin, decision)
        except Refusal as refusal:
            if not refusal.is_a_rule:
                raise
            kept = request.keys[:1] if request.keeps_refusals else []
            kept = [] if refusal.strategy == "backoff" else kept
            return Reply(request.id, ledger.refuse(origin, refusal, request.record_id, kept))

    def _decided_alone(self) -> Decision | Receipt:
        if isinstance(self._alone, Decision | Receipt):
            return self._alone
        raise self._alone or RuntimeError("a procedure needs a turn to itself")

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
            origin = decision.origin
            operation = self._runtime.registry.writes[origin.operation]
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
