"""Domains, and the catalog that indexes all of them together."""

from collections.abc import Sequence
from dataclasses import dataclass

from onceward.events import checks
from onceward.events.kinds import Kind
from onceward.events.models import Erased, Event, Record, Refused, Unchanged
from onceward.events.operations import Operation
from onceward.events.reports import Report


@dataclass(frozen=True)
class Domain:
    """Kinds of record and the operations on them. Its name is also its feature in a plan."""

    name: str
    kinds: Sequence[Kind] = ()
    operations: Sequence[Operation] = ()
    notices: Sequence[type[Event]] = ()
    """Events that are logged but change no record."""
    reports: Sequence[Report] = ()

    def __post_init__(self) -> None:
        for kind in self.kinds:
            kind.domain = self.name
            kind.scope = kind.scope or f"{self.name}:read"
        for report in self.reports:
            report.domain = self.name
            report.scope = report.scope or f"{self.name}:read"
        for operation in self.operations:
            operation.feature = self.name
            operation.scope = operation.scope or f"{self.name}:write"
            # A route answers with the kind served there, or else with the record in its path.
            served = [kind.record for kind in self.kinds if kind.path == operation.path]
            in_path = [operation.record] if operation.record else []
            operation.answers = operation.answers or tuple(served or in_path)
            only_changes = operation.answers == (operation.record,)
            operation.statuses = operation.statuses or ([200] if only_changes else [200, 201])


class Catalog:
    def __init__(self, domains: Sequence[Domain]) -> None:
        checks.check(domains)
        self.domains = {domain.name: domain for domain in domains}
        self.operations = {op.name: op for domain in domains for op in domain.operations}
        self.windows = {op.window.name: op.window for op in self.operations.values() if op.window}
        self.reports = {report.name: report for domain in domains for report in domain.reports}
        self.kinds = {kind.name: kind for domain in domains for kind in domain.kinds}
        self.kind_of_record: dict[type[Record], Kind] = {k.record: k for k in self.kinds.values()}
        notices: list[type[Event]] = [Unchanged, Refused, Erased]
        notices += [notice for domain in domains for notice in domain.notices]
        self.kind_of_event: dict[type[Event], Kind | None] = {
            **dict.fromkeys(notices),
            **{event: kind for kind in self.kinds.values() for event in kind.events},
        }
        self.events = {event.event_type: event for event in self.kind_of_event}
