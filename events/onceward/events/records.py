"""A workspace's records as one batch sees them: what is stored, under what it has changed."""

from collections.abc import Container, Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct
from pydantic.alias_generators import to_camel

from onceward.events import limits
from onceward.events.models import Deleted, Erased, Event, Record, Unchanged
from onceward.events.refusals import AlreadyExists, Answer, RecordTooLarge

if TYPE_CHECKING:
    from onceward.events.catalog import Catalog

Ref: TypeAlias = tuple[str, str]
"""A record's kind and id."""


class Change(Struct, gc=False):
    """What one write's events do to records. Nothing has happened until it is kept."""

    before: dict[Ref, Record | None]
    after: dict[Ref, Record | None]
    states: dict[Ref, bytes]
    claimed: list[tuple[str, Ref]]
    released: list[tuple[str, Ref]]
    erased: list[tuple[str, Ref]]


class Records:
    def __init__(
        self,
        catalog: "Catalog",
        stored: Mapping[Ref, Record | None],
        stored_holders: Mapping[str, Ref | None],
    ) -> None:
        self.catalog = catalog
        self.stored = stored
        self.stored_holders = stored_holders
        self.changed: dict[Ref, Record | None] = {}
        self.states: dict[Ref, bytes] = {}
        self.holders: dict[str, Ref | None] = {}
        # What removed records last held: erasure follows these to a person's earlier records.
        self.former: list[tuple[str, Ref]] = []
        self.erased: list[tuple[str, Ref]] = []

    def get(self, ref: Ref) -> Record | None:
        return self.changed[ref] if ref in self.changed else self.stored[ref]

    def holder(self, value: str) -> Ref | None:
        """Return the record that holds a unique value."""
        return self.holders[value] if value in self.holders else self.stored_holders[value]

    def stage(self, events: Iterable[Event], time: datetime, new: Container[str] = ()) -> Change:
        """Evolve the records that `events` name. Ids in `new` need no look-up."""
        catalog = self.catalog
        change = Change({}, {}, {}, [], [], [])
        before, after = change.before, change.after
        for event in events:
            if type(event) is Erased:
                kind = catalog.kinds.get(event.kind)
                change.erased += [(d, (event.kind, event.record_id)) for d in event.identities]
            else:
                kind = catalog.kind_of_event[type(event)]
            if kind is not None:
                ref = kind.name, event.record_id
                if ref not in after:
                    before[ref] = after[ref] = None if ref[1] in new else self.get(ref)
                after[ref] = kind.evolve(after[ref], event, time)
        for ref, record in after.items():
            if record is not None:
                change.states[ref] = record.to_json()
            kind = catalog.kinds[ref[0]]
            if kind.unique:
                held, holds = kind.unique_values(before[ref]), kind.unique_values(record)
                for value in holds:
                    if value not in held:
                        change.claimed.append((value, ref))
                for value in held:
                    if value not in holds:
                        change.released.append((value, ref))
        return change

    def check(self, change: Change) -> None:
        """Refuse a change that takes another record's unique value, or outgrows a record."""
        for state in change.states.values():
            if len(state) > limits.RECORD_BYTES:
                raise RecordTooLarge(limit_bytes=limits.RECORD_BYTES)
        taken: dict[str, Ref] = {}
        for value, ref in change.claimed:
            holder = taken.get(value) or self.holder(value)
            if holder is not None and (value, holder) not in change.released:
                field = to_camel(value.partition(":")[0].rpartition(".")[2])
                kind = self.catalog.kinds[holder[0]]
                message = f"This {field} belongs to the {kind.label} {holder[1]}."
                raise AlreadyExists(message, id=holder[1], kind=kind.name)
            taken[value] = ref

    def keep(self, change: Change) -> None:
        self.changed.update(change.after)
        self.states.update(change.states)
        for value, ref in change.released:
            self.holders[value] = None
            if change.after[ref] is None and not change.erased:
                self.former.append((value, ref))
        self.holders.update(change.claimed)
        self.erased += change.erased

    def answer(self, first: Event, change: Change) -> Answer:
        """A write answers with the record of its first event: 201 if it made it, or else 200."""
        if type(first) is Unchanged:
            record = self.get((first.kind, first.record_id))
            return Answer(200, (record or Deleted(id=first.record_id)).to_json())
        ref = next(iter(change.after))
        if ref not in change.states:
            return Answer(200, Deleted(id=ref[1]).to_json())
        return Answer(201 if change.before[ref] is None else 200, change.states[ref])
