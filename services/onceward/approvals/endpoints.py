"""Seeing, deciding and running approvals."""

from typing import Literal

from msgspec.structs import replace

from onceward.api.paging import Page, Paged
from onceward.api.queries import Query, Reading
from onceward.approvals.domain import (
    DECIDE_SCOPE,
    KIND,
    AlreadyDecided,
    Approval,
    ApprovalClosed,
    ApprovalDecided,
    ApprovalExpired,
    ApprovalPending,
    ApprovalRejected,
    ApprovalView,
    State,
    changed,
)
from onceward.events.entries import Origin
from onceward.events.models import Command, Unchanged
from onceward.events.records import Change
from onceward.events.refusals import Answer, InsufficientScope, NotFound, RecordErased
from onceward.frames import Request
from onceward.projections.receipts import Key, Receipt
from onceward.turns.ledger import Decision
from onceward.turns.procedures import Procedure, Step, decide_alone

# Newest first. An open approval is recent, so a search for one need not go far back.
_SELECT = """
    SELECT state, at FROM states, clock_timestamp() AS at, LATERAL (SELECT state::jsonb) AS j(a)
    WHERE workspace = $1 AND kind = $2 AND id >= $3 AND id < $4
      AND $5 IN ('', a ->> 'requestedBy')
      AND $6 IN ('', CASE
          WHEN a ->> 'state' IN ('pending', 'approved') AND (a ->> 'expiresAt')::timestamptz <= at
          THEN 'expired' ELSE a ->> 'state' END)
    ORDER BY id DESC LIMIT $7
"""
_LAST = "~"


class OneApproval(Command):
    id: str
    """The approval's id."""


class SomeApprovals(Paged):
    state: State | None = None


async def get_approval(reading: Reading, command: OneApproval) -> ApprovalView:
    """Show whether an approval is pending, approved, rejected, run or expired."""
    for view in await _visible(reading, command.id, command.id + "0", "", 1):
        return view
    raise NotFound("There is no such approval.")


async def list_approvals(reading: Reading, command: SomeApprovals) -> Page:
    """List approvals, newest first: all of them for a decider, or else the token's own."""
    before = command.cursor or _LAST
    views = await _visible(reading, "", before, command.state or "", command.limit + 1)
    return Page.of(views, command.limit, lambda view: view.id)


async def _visible(
    reading: Reading, start: str, end: str, state: str, limit: int
) -> list[ApprovalView]:
    caller = reading.caller
    requester = "" if DECIDE_SCOPE in caller.scopes else caller.token
    rows = await reading.runtime.pool.fetch(
        _SELECT, caller.workspace.id, KIND.name, start, end, requester, state, limit
    )
    return [ApprovalView.of(Approval.model_validate_json(text), now) for text, now in rows]


async def approve(step: Step, command: OneApproval) -> Decision:
    """Allow a held request. The token that made it must then run it before it expires."""
    return await _decide(step, command.id, "approved")


async def reject(step: Step, command: OneApproval) -> Decision:
    """Turn down a held request, so that it can never run."""
    return await _decide(step, command.id, "rejected")


async def _decide(step: Step, id_: str, verdict: Literal["approved", "rejected"]) -> Decision:
    caller, now = step.request.caller, step.ledger.head.now
    if caller.needs_approval:
        raise InsufficientScope("A token that needs approval cannot give it.")
    approval = await _load(step, id_)
    state = approval.state_at(now)

    def present(change: Change) -> Answer:
        current = changed(change, id_) if change.after else approval
        return Answer(200, ApprovalView.of(current, now).to_json())

    if state == "expired":
        raise ApprovalExpired(id=id_)
    if state == "pending":
        event = ApprovalDecided(record_id=id_, state=verdict, decided_by=caller.token)
        return Decision([event], present=present)
    if (state == "rejected") != (verdict == "rejected"):
        raise AlreadyDecided(id=id_, state=state)
    return Decision([Unchanged.of(approval)], present=present)


async def run_approval(step: Step, command: OneApproval) -> Decision | Receipt:
    """Run a request of yours that was approved. Running it again gives the same answer."""
    request, ledger, runtime = step.request, step.ledger, step.turn.runtime
    caller = request.caller
    approval = await _load(step, command.id)
    if approval.requested_by != caller.token:
        raise NotFound("This token prepared no such approval.")
    operation = runtime.registry.writes[approval.operation]
    caller.require([operation.feature], [operation.scope])

    # The approval is a permanent key of its own, so however it is run again, that is a replay.
    once = Key(runtime.keyring.digest("approval", approval.id), request.fingerprint)
    if receipt := await step.turn.settle(lambda: ledger.recall([once], caller)):
        return receipt
    state = approval.state_at(ledger.head.now)
    if state != "approved":
        refusals = {"pending": ApprovalPending, "rejected": ApprovalRejected}
        raise refusals.get(state, ApprovalExpired)(id=approval.id)
    if (prepared := approval.prepared) is None:
        raise RecordErased
    fingerprint = bytes.fromhex(prepared.fingerprint)
    keys = [Key(bytes.fromhex(digest), fingerprint) for digest in prepared.permanent_keys]
    if receipt := await step.turn.settle(lambda: ledger.recall(keys, caller)):
        return receipt

    held = Request(
        request.id, caller, operation.name, prepared.command.encode(), fingerprint,
        approval.subject_id, prepared.versions,
    )  # fmt: skip
    decision = await decide_alone(Step(step.turn, ledger, held))
    if isinstance(decision, Receipt):
        return decision
    return replace(
        decision,
        events=[*decision.events, ApprovalClosed(record_id=approval.id, state="run")],
        scopes=[operation.scope, *decision.scopes],
        features=[operation.feature, *decision.features],
        keys=[once, *keys, *decision.keys],
        sensitive=False,
        origin=Origin(operation.name, request.id, caller.token, approval=approval.id),
    )


async def _load(step: Step, id_: str) -> Approval:
    return await step.turn.settle(
        lambda: step.ledger.context(step.request.caller).get(Approval, id_)
    )


ENDPOINTS = [
    Query(list_approvals, "GET /approvals", answers=[ApprovalView]),
    Query(get_approval, "GET /approvals/{id}"),
    *(
        Procedure(
            decide,
            f"POST /approvals/{{id}}/{decide.__name__}",
            name=f"{decide.__name__}_approval",
            answers=[ApprovalView],
            refusals=[ApprovalExpired, AlreadyDecided],
            scope=DECIDE_SCOPE,
        )
        for decide in (approve, reject)
    ),
    Procedure(
        run_approval,
        "POST /approvals/{id}/run",
        answers=[],  # Whatever the held operation answers with.
        refusals=[ApprovalPending, ApprovalRejected, ApprovalExpired],
        statuses=[200, 201, 202],
        needs_approval_only=True,
    ),
]
