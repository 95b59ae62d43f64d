"""Approvals."""

from onceward.client.core import Core
from onceward.client.messages import Reply
from onceward.client.models import Approval, ApprovalState
from onceward.client.steps import Pause, Steps, Stream, iterating, returning

POLL_SECONDS = 1.0


class Approvals(Core):
    @iterating
    def list_approvals(self, *, state: ApprovalState | None = None) -> Stream[Approval]:
        """Give approvals, newest first: all of them for a decider, or else the token's own."""
        return self._all(Approval, "GET /approvals", {"state": state})

    @returning
    def get_approval(self, id: str) -> Steps[Approval]:
        return self._one(Approval, "GET /approvals/{id}", {"id": id})

    @returning
    def approve_approval(self, id: str, *, key: str | None = None) -> Steps[Approval]:
        return self._one(Approval, "POST /approvals/{id}/approve", {"id": id}, key)

    @returning
    def reject_approval(self, id: str, *, key: str | None = None) -> Steps[Approval]:
        return self._one(Approval, "POST /approvals/{id}/reject", {"id": id}, key)

    @returning
    def run_approval(self, id: str, *, key: str | None = None) -> Steps[Reply]:
        """Run an approved write. The reply's data is whatever that write answers with."""
        return self._call("POST /approvals/{id}/run", {"id": id}, key)

    @returning
    def wait_for_approval(self, id: str) -> Steps[Approval]:
        """Return the approval once it is decided or has expired."""
        while True:
            approval = yield from self._one(Approval, "GET /approvals/{id}", {"id": id})
            if approval.state != "pending":
                return approval
            yield Pause(POLL_SECONDS)
