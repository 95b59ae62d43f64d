"""Who caused an entry."""

from collections.abc import Iterable, Mapping
from typing import Any

from onceward.events.entries import Entry
from onceward.events.sql import Database


async def token_names(database: Database, entries: Iterable[Entry]) -> dict[str, str]:
    """Name the tokens that caused these entries, revoked ones too."""
    if not (tokens := {entry.token for entry in entries if entry.token}):
        return {}
    rows = await database.fetch("SELECT id, name FROM tokens WHERE id = ANY ($1)", tokens)
    return {row[0]: row[1] for row in rows}


def logged(entry: Entry, names: Mapping[str, str]) -> dict[str, Any]:
    """Return the fields that the feed and history both give."""
    return {
        "position": entry.position,
        "type": entry.type,
        "time": entry.time,
        "token": entry.token or None,
        "token_name": names.get(entry.token),
        "request_id": entry.request_id or None,
        "operation": entry.operation,
        "job": entry.job or None,
        "row": entry.row or None,
        "approval": entry.approval or None,
    }
