"""A record as it stood, from an export alone."""

from collections.abc import Iterable, Sequence
from typing import Any

from onceward.audit import exports, moments
from onceward.audit.checkpoints import Checkpoint
from onceward.audit.verifier import Verifier
from onceward.errors import Problem
from onceward.events.catalog import Catalog
from onceward.events.entries import Entry
from onceward.projections import past


def record_as_of(
    chunks: Iterable[bytes],
    checkpoints: Sequence[Checkpoint],
    catalog: Catalog,
    record_id: str,
    moment: moments.Moment | None,
) -> dict[str, Any]:
    """Verify all of an export, and describe a record and its last change up to a moment."""
    own: list[Entry] = []

    def keep(_: Verifier, entries: Sequence[Entry]) -> None:
        own.extend([entry for entry in entries if entry.record_id == record_id])

    verifier = exports.verify(chunks, checkpoints, keep)
    last = _last_transition(catalog, own, moment)
    if last is None:
        when = " by then" if own else ""
        raise Problem(f"this export has no record {record_id!r}{when}")
    entry, record = last.entry, last.shown(last.after)
    return {
        "kind": last.kind.name,
        "state": "erased" if last.erased else "present" if record else "removed",
        "position": entry.position,
        "time": entry.time,
        "type": entry.type,
        "token": entry.token or None,
        "tokenName": verifier.token_names.get(entry.token),
        "logEndsAt": verifier.time,
        "record": record,
    }


def _last_transition(
    catalog: Catalog, entries: Iterable[Entry], moment: moments.Moment | None
) -> past.Transition | None:
    last = None
    for entry in entries:
        if moment is not None and not moments.includes(moment, entry):
            break
        try:
            last = past.transition(catalog, last, entry) or last
        except LookupError as error:
            raise Problem(str(error)) from None
    return last
