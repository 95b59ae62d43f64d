"""Leads in the `eventsourcing` library: `library STYLE save FILE`, or `library STYLE fold`.

Prints how many leads it handled, and the seconds and CPU seconds that took after its own start.
"""

import csv
import sys
import time
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import msgspec
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, datetime_now_with_tzinfo
from eventsourcing.persistence import Mapper, StoredEvent
from eventsourcing.utils import get_topic, resolve_topic

from benchmarks.peers.leads import NewLead

SAVE_BATCH = 1_000
READ_BATCH = 5_000


class Lead(Aggregate):
    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields


class Aggregates(Application[UUID]):
    """The library as its tutorial uses it."""

    def create(self, fields: dict[str, Any]) -> Any:
        return Lead(fields)


class LeadState(msgspec.Struct, frozen=True):
    id: UUID
    version: int
    created_on: datetime
    fields: dict[str, Any]


class LeadCreated(msgspec.Struct, frozen=True):
    originator_id: UUID
    originator_version: int
    timestamp: datetime
    fields: dict[str, Any]

    def mutate(self, _: None) -> LeadState:
        return LeadState(self.originator_id, self.originator_version, self.timestamp, self.fields)


class StructMapper(Mapper[UUID]):
    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        return StoredEvent(
            domain_event.originator_id,
            domain_event.originator_version,
            get_topic(type(domain_event)),
            msgspec.json.encode(domain_event),
        )

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        return msgspec.json.decode(stored_event.state, type=resolve_topic(stored_event.topic))


class Structs(Application[UUID]):
    """The library at its fastest: no aggregate class, and a mapper of our own on msgspec."""

    def construct_mapper(self) -> Mapper[UUID]:
        return StructMapper(self.construct_transcoder())

    def create(self, fields: dict[str, Any]) -> Any:
        return LeadCreated(uuid4(), 1, datetime_now_with_tzinfo(), fields)


def save(app: Aggregates | Structs, path: str) -> int:
    saved = 0
    with Path(path).open(encoding="utf-8", newline="") as file:
        leads = (NewLead.model_validate(row).model_dump() for row in csv.DictReader(file))
        while batch := [app.create(fields) for fields in islice(leads, SAVE_BATCH)]:
            saved += len(app.save(*batch))
    return saved


def fold(app: Aggregates | Structs) -> int:
    folded, start = 0, 1
    while page := app.recorder.select_notifications(start, READ_BATCH):
        events: list[Any] = [app.mapper.to_domain_event(stored) for stored in page]
        folded += len([event.mutate(None) for event in events])
        start = page[-1].id + 1
    return folded


def main(style: str, action: str, *arguments: str) -> None:
    app = Aggregates() if style == "aggregates" else Structs()
    started, cpu = time.perf_counter(), time.process_time()
    count = save(app, *arguments) if action == "save" else fold(app)
    print(count, time.perf_counter() - started, time.process_time() - cpu)
    app.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
