"""Finding a wrong declaration at start, while it is still cheap to mend."""

import inspect
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from onceward.events.kinds import DeclarationError, Kind
from onceward.events.models import Event, Model, Record
from onceward.events.operations import Operation

if TYPE_CHECKING:
    from onceward.events.catalog import Domain

_NAME = re.compile(r"[a-z][a-z0-9_]*")
_EVENT_TYPE = re.compile(r"(?!request\.|record\.)[a-z][a-z0-9_]*(\.[a-z0-9_]+)+")


def check(domains: Sequence["Domain"]) -> None:
    if faults := list(_faults(domains)):
        raise DeclarationError("\n".join(faults))


def repeats(what: str, names: Iterable[str]) -> Iterator[str]:
    for name, count in Counter(names).items():
        if count > 1:
            yield f"the {what} {name!r} is declared {count} times: give each its own"


def _faults(domains: Sequence["Domain"]) -> Iterator[str]:
    kinds = [kind for domain in domains for kind in domain.kinds]
    events = [event for kind in kinds for event in kind.events]
    events += [notice for domain in domains for notice in domain.notices]
    yield from repeats("domain", (domain.name for domain in domains))
    yield from repeats("record", (kind.name for kind in kinds))
    yield from repeats("event type", (event.event_type for event in events if event.event_type))
    yield from repeats("operation", (op.name for domain in domains for op in domain.operations))
    for event in events:
        yield from _event_faults(event)
    for kind in kinds:
        yield from _kind_faults(kind)
    for domain in domains:
        if not _NAME.fullmatch(domain.name):
            yield f"the domain {domain.name!r} needs a name in lower case, such as 'orders'"
        for operation in domain.operations:
            yield from _operation_faults(operation, [kind.record for kind in kinds])


def _event_faults(event: type[Event]) -> Iterator[str]:
    name = event.__name__
    if not _EVENT_TYPE.fullmatch(event.event_type):
        yield f'{name} needs a stable type of its own: class {name}(Event, type="thing.happened")'
    if event.event_version > 1 and "upgrade" not in vars(event):
        yield f"{name} is at version {event.event_version}: give it an `upgrade` classmethod"
    yield from _personal_faults(event)


def _kind_faults(kind: Kind) -> Iterator[str]:
    name, fields = kind.record.__name__, kind.record.model_fields
    if kind.path and not re.fullmatch(r"/[a-z][a-z0-9-]*", kind.path):
        yield f"{name} has the path {kind.path!r}: write one like '/orders'"
    for field in Record.model_fields.keys() & inspect.get_annotations(kind.record).keys():
        yield f"{name}.{field} is set by Onceward: give your field another name"
    for rule in kind.unique.values():
        for field in {rule.field, rule.unless} - {"", *fields}:
            yield f"{name} has no field {field!r} to be unique by: name one of {', '.join(fields)}"
    yield from _personal_faults(kind.record)
    for event in kind.events:
        for field in event.model_fields.keys() & fields.keys():
            if (field in event.personal_fields) != (field in kind.record.personal_fields):
                yield f"{field} is Personal in only one of {name} and {event.__name__}: mark both"
        if event.personal_fields and not kind.record.personal_fields:
            yield f"{event.__name__} has Personal fields and {name} has none: mark where they go"


def _personal_faults(model: type[Model]) -> Iterator[str]:
    for field in sorted(model.personal_fields):
        if model.model_fields[field].is_required():
            yield f"{model.__name__}.{field} is Personal: give it the default to have once erased"


def _operation_faults(operation: Operation, records: list[type[Record]]) -> Iterator[str]:
    name, fields = operation.name, operation.command.model_fields
    if not _NAME.fullmatch(name):
        yield f"the operation {name!r} is named after its function: use one such as place_order"
    if inspect.iscoroutinefunction(operation.decide):
        yield f"{name} is async: make it a plain function, since a rule does no I/O"
    if not operation.description:
        yield f"{name} needs a docstring: it is what people and models read before they call it"
    if operation.method == "GET":
        yield f"{name} writes, so its method is POST, PUT, PATCH or DELETE"
    if operation.record and "id" not in operation.parameters:
        yield f"{name} takes a record: put {{id}} in its route"
    if not operation.answers:
        yield f"{name} must say what it answers with: pass answers=[YourRecord]"
    for record in {operation.record, *operation.answers} - {None, *records}:
        yield f"{name} uses {record and record.__name__}: declare a Kind for it in the domain"
    known = {field.alias for field in fields.values()} | ({"id"} if operation.record else set())
    for parameter in set(operation.parameters) - known:
        yield f"{name} has {{{parameter}}} in its route: take its record, or add a command field"
    if isinstance(key := operation.permanent_key, str) and key and key not in fields:
        yield f"{name} has permanent_key={key!r}: name a field of its command, or pass True"
