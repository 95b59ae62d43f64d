"""What the feed, a record's history and a checkpoint look like to callers."""

from typing import Annotated, Any

from pydantic import Field

from onceward.events.models import Model

# Kept as the text that the chain hashes.
_Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class _Logged(Model):
    position: int
    """Its place in the workspace's log, from 1."""
    type: str
    time: _Time
    token: str | None
    """The id of the token that caused it. An operator's command has none."""
    token_name: str | None
    request_id: str | None
    operation: str
    job: str | None
    row: int | None
    approval: str | None
    erased: bool
    """Whether its personal fields have been erased. They are then left out."""


class FeedEvent(_Logged):
    """One event of the log."""

    version: int
    """The version of the event's type that `data` follows."""
    kind: str | None
    """The kind of record that it concerns, such as `lead`."""
    record_id: str | None
    data: dict[str, Any]


class FieldChange(Model):
    field: str
    """A member of a map is named as in `customFields.source`."""
    before: Any
    after: Any


class Revision(_Logged):
    """One event in the life of a record, and what it changed."""

    changes: list[FieldChange]
    record: dict[str, Any] | None
    """The record as the event left it. Null once it is deleted, or if all of it is erased."""


class Checkpoint(Model):
    """The end of a workspace's log. Kept by someone else, it fixes every entry up to there."""

    workspace: str
    position: int
    hash: str
    time: _Time
