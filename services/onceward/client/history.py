"""What happened: requests, keys, the feed and the history of records."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypedDict, Unpack

from onceward.client.core import PAGE_RECORDS, Core
from onceward.client.messages import Fields
from onceward.client.models import Checkpoint, Event, KeyState, Me, Revision, Trace
from onceward.client.steps import Give, Pause, Steps, Stream, iterating, returning

# Shorter than the minute after which most proxies give up on an answer.
LONG_POLL_SECONDS = 25
# At the end of a busy log, this keeps a follower well inside a token's requests for a minute.
CAUGHT_UP_SECONDS = 0.25


class EventFilters(TypedDict, total=False):
    since: datetime
    until: datetime
    token: str
    job: str
    record_id: str
    type: str | Sequence[str]


class History(Core):
    @returning
    def get_me(self) -> Steps[Me]:
        return self._one(Me, "GET /me", {})

    @returning
    def get_request(self, request_id: str) -> Steps[Trace]:
        return self._one(Trace, "GET /requests/{requestId}", {"requestId": request_id})

    @returning
    def get_key(
        self, key: str, *, operation: str | None = None, token: str | None = None
    ) -> Steps[KeyState]:
        """Say what became of a key, without running anything."""
        fields = {"key": key, "operation": operation, "token": token}
        return self._one(KeyState, "GET /keys", fields)

    @iterating
    def list_events(self, *, after: int = 0, **filters: Unpack[EventFilters]) -> Stream[Event]:
        """Give the events after a position, in order, up to the end of the log."""
        return self._events(after, filters, 0)

    @iterating
    def follow_events(self, *, after: int = 0, **filters: Unpack[EventFilters]) -> Stream[Event]:
        """Give the events after a position, in order, and wait for more without end."""
        return self._events(after, filters, LONG_POLL_SECONDS)

    @iterating
    def get_lead_history(self, id: str) -> Stream[Revision]:
        """Give each change to a lead and who made it, oldest first."""
        return self._all(Revision, "GET /leads/{id}/history", {"id": id})

    @iterating
    def get_customer_history(self, id: str) -> Stream[Revision]:
        return self._all(Revision, "GET /customers/{id}/history", {"id": id})

    @returning
    def get_checkpoint(self) -> Steps[Checkpoint]:
        return self._one(Checkpoint, "GET /audit/checkpoint", {})

    @iterating
    def export_log(self) -> Stream[bytes]:
        """Give the whole log as JSON Lines, in chunks that need not end with a line."""
        return self._download("GET /audit/export", {})

    def _events(self, after: int, filters: Fields, wait: int) -> Stream[Event]:
        while True:
            asked = {**filters, "after": after, "limit": PAGE_RECORDS, "wait": wait}
            reply = yield from self._call("GET /events", asked)
            yield Give(Event.all_of(reply))
            # A filtered page may be empty long before the end.
            scanned, after = reply.body["nextAfter"] - after, reply.body["nextAfter"]
            if not (wait or scanned):
                return
            if wait and scanned < PAGE_RECORDS:
                yield Pause(CAUGHT_UP_SECONDS)
