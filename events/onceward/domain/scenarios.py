"""Given, when, then: testing a domain's rules with no server.

Events and records take the same round trip here as through the log, and each rule runs twice, so
a value that cannot be stored or a rule that is not pure fails its first test.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from typing import Any, Self, TypeVar, cast

from onceward.events.catalog import Catalog, Domain
from onceward.events.context import Context
from onceward.events.entries import Entry, event_of, payloads
from onceward.events.kinds import R
from onceward.events.models import Command, Event, Model, Record
from onceward.events.operations import Operation
from onceward.events.records import Records, Ref
from onceward.events.refusals import Refusal

M = TypeVar("M", bound=Model)

_START = datetime(2030, 1, 1, tzinfo=UTC)


def id_of(what: type[Record] | str) -> str:
    """Return the id of the first record of a class in any scenario, or an id for a name."""
    name = what if isinstance(what, str) else what.__name__
    return hashlib.sha256(name.encode()).hexdigest()[:27]


def new_id(number: int = 1) -> str:
    """Return what a scenario's `context.new_id()` gives the first time, the second, and so on."""
    return f"{number:027x}"


class Scenarios:
    """`given = Scenarios(domain)`, and then `given(*events).when(command).then(*events)`."""

    def __init__(self, *domains: Domain) -> None:
        self._catalog = Catalog(domains)

    def __call__(self, *events: Event) -> "Scenario":
        return Scenario(self._catalog).given(*events)


class _Context(Context):
    ids_used = 0

    def new_id(self) -> str:
        self.new_ids.append(id_ := new_id(self.ids_used + len(self.new_ids) + 1))
        return id_


class Scenario:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._records = Records(catalog, defaultdict(lambda: None), defaultdict(lambda: None))
        self._now = _START
        self._ids_used = 0
        self._erased_log: list[tuple[Event, datetime]] = []
        self._outcome: Sequence[Event] | Refusal = []

    def at(self, time: datetime) -> Self:
        """Set the clock for what follows."""
        self._now = time.astimezone(UTC)
        return self

    def given(self, *events: Event) -> Self:
        """Add past events. One with no `record_id` is about the record `id_of(ItsClass)`."""
        for event in events:
            _require(type(event) in self._catalog.kind_of_event, f"no evolve takes {event!r}")
            if (kind := self._catalog.kind_of_event[type(event)]) and not event.record_id:
                event = event.replace(record_id=id_of(kind.record))
            self._commit([event])
        return self

    def when(
        self,
        what: Command | Callable[..., object],
        command: Command | None = None,
        *,
        on: str = "",
        scopes: Collection[str] = (),
        region: str = "US",
    ) -> Self:
        """Run a command, or a rule with its command. `on` is the id in the path, if not the latest.

        `scopes` are those that `context.may` grants.
        """
        self._accepted()
        operation = self._operation(what)
        sent = what if isinstance(what, Command) else command or operation.command()
        on = on or (self._latest(operation.record) if operation.record else "")

        def decide() -> tuple[Sequence[Event], int]:
            context = _Context(self._records, self._now, region, scopes)
            context.ids_used = self._ids_used
            return operation.run(context, sent, on), len(context.new_ids)

        try:
            events, ids_used = decide()
            _require(
                decide() == (events, ids_used),
                f"{operation.name} is not pure: take the time and new ids from its context",
            )
            self._commit(events)
            self._outcome, self._ids_used = events, self._ids_used + ids_used
        except Refusal as refusal:
            refusal.answer()  # Raises where its details cannot be sent.
            self._outcome = refusal
        return self

    def then(self, *expected: Event) -> Self:
        """Expect exactly these events; none, where nothing changed. `record_id` may be left out."""
        events = [event for event in self._accepted() if event.event_type != "request.unchanged"]
        wanted = [
            event if event.record_id else event.replace(record_id=found.record_id)
            for event, found in zip(expected, events, strict=False)
        ]
        _require(
            len(expected) == len(events) and wanted == events,
            f"expected {list(expected)}\nbut got  {events}",
        )
        return self

    def then_refused(self, code: str | type[Refusal], **details: Any) -> Self:
        """Expect this refusal, with at least these details."""
        refusal, wanted = self._outcome, code if isinstance(code, str) else code.code
        if not isinstance(refusal, Refusal):
            raise AssertionError(f"expected the refusal {wanted}, but got {refusal}")
        _require(refusal.code == wanted, f"expected the refusal {wanted}, but got {refusal.code}")
        _require_values(details, refusal.details)
        self._outcome = []
        return self

    def then_has(self, record: type[Record], id_: str = "", /, **fields: Any) -> Self:
        """Expect these values in a record: by default, the latest of its class."""
        found = self.record(record, id_)
        _require(found is not None, f"there is no such {record.__name__}")
        _require_values(fields, vars(found))
        return self

    def then_reports(self, fold: Callable[..., object], *expected: Model) -> Self:
        """Expect exactly these rows in the report that `fold` makes."""
        self._accepted()
        report = self._catalog.reports[fold.__name__]
        events = [pair for pair in self._erased_log if type(pair[0]) in report.events]
        rows = [_stored(row) for _, row in sorted(report.apply({}, events).items()) if row]
        _require(rows == list(expected), f"expected {list(expected)}\nbut got  {rows}")
        return self

    def record(self, record: type[R], id_: str = "") -> R | None:
        """Return a record as it now stands: by default, the latest of its class."""
        self._accepted()
        kind = self._catalog.kind_of_record[record]
        return cast(R | None, self._records.get((kind.name, id_ or self._latest(record))))

    def _accepted(self) -> Sequence[Event]:
        if isinstance(refusal := self._outcome, Refusal):
            raise AssertionError(f"the command was refused with {refusal.code}: {refusal}")
        return refusal

    def _operation(self, what: object) -> Operation:
        operations = self._catalog.operations.values()
        found = [op for op in operations if what is op.decide or type(what) is op.command]
        _require(bool(found), f"no operation of these domains takes {what!r}")
        _require(len(found) == 1, f"name the rule too, as in when({found[0].name}, command)")
        return found[0]

    def _latest(self, record: type[Record]) -> str:
        name = self._catalog.kind_of_record[record].name
        return next((id_ for kind, id_ in reversed(self._records.changed) if kind == name), "")

    def _commit(self, events: Sequence[Event]) -> None:
        erased = [(self._through_the_log(event), self._now) for event in events]
        change = self._records.stage(events, self._now)
        self._records.check(change)
        self._records.keep(change)
        self._erased_log += erased
        for ref, record in change.after.items():
            if record is not None:
                self._require_erasable(ref, _stored(record))

    def _through_the_log(self, event: Event) -> Event:
        """Check that an event reads back, and return it as it would once erased."""
        entry = Entry(0, "", event.event_type, event.event_version, "", event.record_id)
        entry.data, entry.personal = payloads(event)
        _require_same(event, event_of(entry, self._catalog))
        entry.personal = ""
        return event_of(entry, self._catalog)

    def _require_erasable(self, ref: Ref, record: Record) -> None:
        """A rebuild after an erasure must give what is not personal just as it was."""
        kind, again = self._catalog.kinds[ref[0]], None
        for event, time in self._erased_log:
            if event.record_id == ref[1] and type(event) in kind.events:
                again = kind.evolve(again, event, time)
        for field in sorted(vars(record).keys() - record.personal_fields):
            _require(
                getattr(again, field, None) == getattr(record, field),
                f"{type(record).__name__}.{field} changes when it is made again after an erasure: "
                f"mark it Personal if it comes from personal data, and keep evolve pure",
            )


def _stored(value: M) -> M:
    _require_same(value, type(value).model_validate_json(value.to_json()))
    return value


def _require_same(written: Model, read: Model) -> None:
    for field, value in vars(written).items():
        _require(
            getattr(read, field) == value,
            f"{type(written).__name__}.{field} is stored as {value!r} "
            f"and read back as {getattr(read, field)!r}: give it a type that holds this value",
        )


def _require_values(expected: dict[str, Any], actual: dict[str, Any]) -> None:
    found = {name: actual[name] for name in expected if name in actual}
    _require(found == expected, f"expected {expected}\nbut got  {actual}")


def _require(condition: bool, message: str) -> None:
    __tracebackhide__ = True  # pytest then points at the test's own line.
    if not condition:
        raise AssertionError(message)
