"""The feed: a workspace's events in order, for other systems to follow."""

import time
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any

import orjson
from pydantic import BeforeValidator, Field

from onceward.access import callers
from onceward.access.callers import AUDIT_SCOPE, Caller
from onceward.api.paging import Page
from onceward.api.queries import Query, Reading
from onceward.audit import moments
from onceward.events import limits, log
from onceward.events.catalog import Catalog
from onceward.events.entries import Entry, event_of
from onceward.events.models import Command, Erased
from onceward.events.refusals import InvalidRequest, Unauthorized
from onceward.history import actors, times
from onceward.history.models import FeedEvent
from onceward.runtime import Runtime

EVENTS_SCOPE = "events:read"

_Time = Annotated[datetime, BeforeValidator(moments.parse_time)]

_BY_POSITION = "position > $2 AND position <= $3 AND $4 = ''"
# Written so that only the index of records can serve it.
_BY_RECORD = "(record_id, position) > ($4, $2) AND (record_id, position) <= ($4, $3)"
_FILTERS = f"""
    workspace = $1 AND $5 IN ('', token) AND $6 IN ('', job) AND coalesce(type = ANY ($7), true)
    AND CASE WHEN type = '{Erased.event_type}'
        THEN coalesce(data::json ->> 'kind' = ANY ($8), true) ELSE true END
"""


class EventSearch(Command):
    after: int = Field(0, ge=0)
    """The `nextAfter` of the page before. Only later positions are given."""
    limit: int = Field(100, ge=1, le=limits.PAGE_RECORDS)
    wait: float = Field(0, ge=0, le=limits.FEED_WAIT_SECONDS)
    """At the end of the log, wait up to this many seconds for an event."""
    since: _Time | None = None
    """Only events at or after this time, which needs its offset."""
    until: _Time | None = None
    """Only events before this time."""
    token: str = ""
    """Only events that the token with this id caused."""
    job: str = ""
    record_id: str = ""
    type: list[str] = Field(default_factory=list, max_length=limits.FEED_TYPES)
    """Only these types, such as `lead.created`, or `lead.*` for all that begin so."""


async def list_events(reading: Reading, command: EventSearch) -> Page:
    """Read the workspace's events in order. Pass `nextAfter` as `after` to go on.

    A filtered page may be empty before the end, which is where `nextAfter` equals `after`.
    With `events:read` and no `audit:read`, it gives only kinds of record that the token can read.
    """
    runtime, heads, caller = reading.runtime, reading.gateway.heads, reading.caller
    workspace, after = caller.workspace.id, command.after
    deadline = time.monotonic() + command.wait
    while True:
        head = await heads.position(workspace)
        entries, after = await _scan(runtime, caller, command, after, head)
        if entries or after < head or not await heads.grows(workspace, after, deadline):
            break
        caller = await _again(runtime, caller)
    names = await actors.token_names(runtime.pool, entries)
    events = [_event(runtime.catalog, entry, names).to_json() for entry in entries]
    return Page(events, after, QUERY.next_name)


async def _again(runtime: Runtime, caller: Caller) -> Caller:
    """Check a token that has waited, since it may have been revoked or narrowed meanwhile."""
    if (current := await callers.by_id(runtime.pool, caller.token)) is None:
        raise Unauthorized
    current.require(scopes=[QUERY.scope_for(current.scopes)])
    return current


async def _scan(
    runtime: Runtime, caller: Caller, search: EventSearch, after: int, head: int
) -> tuple[list[Entry], int]:
    """Return the next matching entries, and the position up to which none was left out."""
    pool, workspace = runtime.pool, caller.workspace.id
    kinds, types = _visible(runtime.catalog, caller, search.type)
    if after >= head:
        return [], after
    end = head
    if search.since:
        after = await times.last_before(pool, workspace, search.since, after, head)
    if search.until:
        end = await times.last_before(pool, workspace, search.until, after, head)
    filtered = search.token or search.job or types is not None
    span = limits.FEED_SCAN_ENTRIES if filtered else search.limit
    through = end if search.record_id else min(end, after + span)
    entries, is_full = await log.page(
        pool,
        f"{_BY_RECORD if search.record_id else _BY_POSITION} AND {_FILTERS}",
        *(workspace, after, through, search.record_id, search.token, search.job, types, kinds),
        order="record_id, position" if search.record_id else "position",
        limit=search.limit,
        most_bytes=limits.PAGE_BYTES,
    )
    if is_full:
        return entries, entries[-1].position
    return entries, head if through == end else through


def _visible(
    catalog: Catalog, caller: Caller, asked: list[str]
) -> tuple[list[str] | None, list[str] | None]:
    """Return the kinds of record and the types of event to give. None is all of them."""
    wanted = [type_ for pattern in asked for type_ in _matching(catalog, pattern)]
    if AUDIT_SCOPE in caller.scopes:
        return None, wanted or None
    kinds, types = [], {Erased.event_type}
    for domain in catalog.domains.values():
        if domain.name in caller.workspace.disabled:
            continue
        for kind in domain.kinds:
            if kind.scope in caller.scopes:
                kinds.append(kind.name)
                types.update(event.event_type for event in kind.events)
        if f"{domain.name}:read" in caller.scopes:
            types.update(event.event_type for event in domain.notices)
    return kinds, list(types.intersection(wanted or types))


def _matching(catalog: Catalog, pattern: str) -> list[str]:
    if pattern.endswith("*"):
        found = [type_ for type_ in catalog.events if type_.startswith(pattern[:-1])]
    else:
        found = [pattern] if pattern in catalog.events else []
    if not found:
        raise InvalidRequest.at("type", f"Should be among {', '.join(sorted(catalog.events))}")
    return found


def _event(catalog: Catalog, entry: Entry, names: Mapping[str, str]) -> FeedEvent:
    cls, erased = catalog.events.get(entry.type), bool(entry.erased_digest)
    data: dict[str, Any]
    if cls and cls.event_version != entry.version:
        unknown = cls.personal_fields if erased else None
        data = event_of(entry, catalog).model_dump(mode="json", exclude=unknown)
    else:
        data = orjson.loads(entry.data or "{}") | orjson.loads(entry.personal or "{}")
    kind = catalog.kind_of_event[cls] if cls else None
    return FeedEvent(
        **actors.logged(entry, names),
        erased=erased,
        version=cls.event_version if cls else entry.version,
        kind=kind.name if kind else data["kind"] if cls is Erased else None,
        record_id=entry.record_id or None,
        data=data,
    )


QUERY = Query(
    list_events,
    "GET /events",
    answers=[FeedEvent],
    scope=EVENTS_SCOPE,
    other_scope=AUDIT_SCOPE,
    next_name="nextAfter",
)
