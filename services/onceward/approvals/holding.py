"""Holding a sensitive write for approval, in place of running it."""

from datetime import timedelta

from onceward.approvals.domain import (
    Approval,
    ApprovalClosed,
    ApprovalRequested,
    ApprovalView,
    Held,
    Prepared,
    changed,
)
from onceward.events.models import Event, Unchanged
from onceward.events.refusals import Answer
from onceward.frames import Request
from onceward.runtime import Runtime
from onceward.turns.ledger import Decision, Ledger


def hold(runtime: Runtime, ledger: Ledger, request: Request, held: Decision) -> Decision:
    """Return the decision that prepares an approval, or that answers with the open one."""
    context = ledger.context(request.caller)
    now = context.now

    def answer(approval: Approval) -> Answer:
        return Answer(202, Held(approval=ApprovalView.of(approval, now)).to_json())

    digests = [request.fingerprint, *(key.digest for key in request.keys)]
    sameness = f"{request.caller.token}/{b''.join(digests).hex()}"
    earlier = context.find(Approval, sameness=sameness)
    if earlier and earlier.state_at(now) != "expired":
        events: list[Event] = [Unchanged.of(earlier)]
        return Decision(events, (), held.scopes, held.features, lambda _: answer(earlier))

    id_ = context.new_id()
    operation = runtime.catalog.operations.get(request.operation)
    summary = operation.summarize(held.events[0]) if operation else held.summary
    action = request.operation.replace("_", " ").capitalize()
    events = [
        ApprovalRequested(
            record_id=id_,
            operation=request.operation,
            subject_id=request.record_id,
            summary=summary or f"{action} {request.record_id}".strip(),
            url=f"{request.base_url}/console#/approvals/{id_}",
            requested_by=request.caller.token,
            requested_by_name=request.caller.name,
            expires_at=now + timedelta(seconds=runtime.settings.approval_window_seconds),
            sameness=sameness,
            prepared=Prepared(
                command=request.command.decode(),
                versions=request.versions,
                fingerprint=request.fingerprint.hex(),
                permanent_keys=[k.digest.hex() for k in request.keys if k.lifetime_seconds is None],
            ),
        )
    ]
    if earlier:
        events.append(ApprovalClosed(record_id=earlier.id, state="expired"))
    return Decision(
        events, [id_], held.scopes, held.features, lambda change: answer(changed(change, id_))
    )
