"""Finding a wrong declaration at start, while it is still cheap to mend."""

import inspect
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, get_args, get_type_hints

from onceward.events.field_checks import command_faults, stored_faults
from onceward.events.kinds import DeclarationError, Kind
from onceward.events.models import Command, Event, Record
from onceward.events.operations import Operation
from onceward.events.refusals import Refusal
from onceward.events.reports import Report

if TYPE_CHECKING:
    from onceward.events.catalog import Domain

_NAME = re.compile(r"[a-z][a-z0-9_]{0,59}")
_SCOPE = re.compile(r"[a-z][a-z0-9_-]*:[a-z][a-z0-9_-]*")
_EVENT_TYPE = re.compile(r"(?!request\.|record\.)[a-z][a-z0-9_]*(\.[a-z0-9_]+)+")
_VERSIONS = range(1, 2**15)
# An MCP tool takes these beside its command's fields.
_TOOL_ARGUMENTS = {"requestKey", "idempotencyKey", "idempotency_key", "ifMatch"}
_PAGE_PARAMETERS = {"cursor", "limit"}


def check(domains: Sequence["Domain"]) -> None:
    if faults := dict.fromkeys(_faults(domains)):
        raise DeclarationError("\n".join(faults))


def repeats(what: str, names: Iterable[str]) -> Iterator[str]:
    for name, count in Counter(names).items():
        if count > 1:
            yield f"the {what} {name!r} is declared {count} times: give each its own"


def _faults(domains: Sequence["Domain"]) -> Iterator[str]:
    kinds = [kind for domain in domains for kind in domain.kinds]
    operations = [operation for domain in domains for operation in domain.operations]
    reports = [report for domain in domains for report in domain.reports]
    events = Counter(event for kind in kinds for event in kind.events)
    events.update(notice for domain in domains for notice in domain.notices)
    yield from repeats("domain", (domain.name for domain in domains))
    yield from repeats("record", (kind.name for kind in kinds))
    yield from repeats("event type", (event.event_type for event in events if event.event_type))
    yield from repeats("operation", (operation.name for operation in operations))
    yield from repeats("window", (w.name for w in {op.window for op in operations} if w))
    yield from repeats("report", (report.name for report in reports))
    for domain in domains:
        if not _NAME.fullmatch(domain.name):
            yield f"the domain {domain.name!r} needs a name in lower case, such as 'orders'"
    for event, takers in events.items():
        if takers > 1:
            yield (
                f"{event.__name__} is taken by {takers} evolve functions, but an event is about "
                f"one record: return one event for each record that changes"
            )
        yield from _event_faults(event)
    for kind in kinds:
        yield from _kind_faults(kind)
        yield from _evolve_faults(kind)
    for operation in operations:
        yield from _rule_faults(operation)
        yield from _route_faults(operation, [kind.record for kind in kinds])
        yield from _option_faults(operation)
    for report in reports:
        yield from _report_faults(report, list(events))


def _event_faults(event: type[Event]) -> Iterator[str]:
    name = event.__name__
    if not _EVENT_TYPE.fullmatch(event.event_type):
        yield f'{name} needs a stable type of its own: class {name}(Event, type="thing.happened")'
    if event.event_version not in _VERSIONS:
        yield f"{name} is at version {event.event_version!r}: count versions 1, 2, 3"
    elif event.event_version > 1 and not isinstance(vars(event).get("upgrade"), classmethod):
        yield f"{name} is at version {event.event_version}: give it an `upgrade` classmethod"
    if "record_id" in inspect.get_annotations(event):
        yield f"{name}.record_id is there on every event: remove it, or name yours otherwise"
    yield from stored_faults(event)


def _kind_faults(kind: Kind) -> Iterator[str]:
    name, fields = kind.record.__name__, kind.record.model_fields
    if kind.path and not re.fullmatch(r"/[a-z][a-z0-9-]*", kind.path):
        yield f"{name} has the path {kind.path!r}: write one like '/orders'"
    yield from _scope_faults(name, kind.scope)
    for field in sorted(Record.model_fields.keys() & inspect.get_annotations(kind.record).keys()):
        yield f"{name}.{field} is set by Onceward: give your field another name"
    for rule in kind.unique.values():
        for field in {rule.field, rule.unless} - {"", *fields}:
            yield f"{name} has no field {field!r} to be unique by: name one of {', '.join(fields)}"
        if rule.field in _PAGE_PARAMETERS:
            yield f"{name}.{rule.field} would clash with its list's paging: give it another name"
        if rule.field in kind.record.personal_fields and fields[rule.field].default is not None:
            yield f"{name}.{rule.field} is unique and Personal: make its default None"
    yield from stored_faults(kind.record)
    for event in kind.events:
        for field in sorted(event.model_fields.keys() & fields.keys()):
            if (field in event.personal_fields) != (field in kind.record.personal_fields):
                yield f"{field} is Personal in only one of {name} and {event.__name__}: mark both"
        if event.personal_fields and not kind.record.personal_fields:
            yield f"{event.__name__} has Personal fields and {name} has none: mark where they go"


def _evolve_faults(kind: Kind) -> Iterator[str]:
    evolve, name = kind.evolve_function, kind.record.__name__
    yield from _fold_faults(evolve, ("record", "event"))
    for hint in get_type_hints(evolve).values():
        for other in get_args(hint) or (hint,):
            if _derives(other, Record) and not issubclass(kind.record, other):
                yield (
                    f"{evolve.__name__} is about {other.__name__}, and its Kind about {name}: "
                    f"give each kind its own evolve"
                )


def _fold_faults(function: Callable[..., object], expected: Sequence[str]) -> Iterator[str]:
    parameters = list(inspect.signature(function).parameters)
    if len(parameters) != len(expected) or parameters[1] != "event":
        yield f"{function.__name__} has the wrong parameters: take ({', '.join(expected)})"
    yield from _async_faults(function)


def _async_faults(function: Callable[..., object]) -> Iterator[str]:
    if inspect.iscoroutinefunction(function):
        yield f"{function.__name__} is async: make it a plain function, since a domain does no I/O"


def _scope_faults(name: str, scope: str) -> Iterator[str]:
    if not _SCOPE.fullmatch(scope):
        yield f"{name} has the scope {scope!r}: write one like 'orders:write'"


def _rule_faults(operation: Operation) -> Iterator[str]:
    name = operation.name
    if not _NAME.fullmatch(name):
        yield f"the operation {name!r} is named after its function: use one such as place_order"
    yield from _async_faults(operation.decide)
    if inspect.isgeneratorfunction(operation.decide):
        yield f"{name} yields its events: return them in a list"
    if not operation.description:
        yield f"{name} needs a docstring: it is what people and models read before they call it"
    hints = get_type_hints(operation.decide)
    taken = [hints[parameter] for parameter in inspect.signature(operation.decide).parameters]
    if sum(_derives(hint, Record) for hint in taken) > 1:
        yield f"{name} takes several records: take the one in its path, and use context.get"
    if sum(_derives(hint, Command) for hint in taken) > 1:
        yield f"{name} takes several commands: put their fields in one"
    yield from command_faults(operation.command)


def _route_faults(operation: Operation, records: list[type[Record]]) -> Iterator[str]:
    name, command = operation.name, operation.command
    if operation.method == "GET":
        yield f"{name} writes, so its method is POST, PUT, PATCH or DELETE"
    if operation.record and "id" not in operation.parameters:
        yield f"{name} takes a record: put {{id}} in its route"
    if not operation.answers:
        yield f"{name} must say what it answers with: pass answers=[YourRecord]"
    for record in {operation.record, *operation.answers} - {None, *records}:
        yield f"{name} uses {record and record.__name__}: declare a Kind for it in the domain"
    aliases = {field.alias: field_name for field_name, field in command.model_fields.items()}
    in_path = {"id"} if operation.record else set()
    for parameter in sorted({*operation.parameters} - aliases.keys() - in_path):
        yield f"{name} has {{{parameter}}} in its route: take its record, or add a command field"
    for clash in sorted(aliases[alias] for alias in aliases.keys() & (_TOOL_ARGUMENTS | in_path)):
        yield f"{command.__name__}.{clash} clashes with an argument of its MCP tool: rename it"


def _option_faults(operation: Operation) -> Iterator[str]:
    name, fields = operation.name, operation.command.model_fields
    yield from _scope_faults(name, operation.scope)
    if isinstance(key := operation.permanent_key, str) and key:
        if key not in fields:
            yield f"{name} has permanent_key={key!r}: name a field of its command, or pass True"
        elif not fields[key].is_required() and fields[key].default is not None:
            yield f"{name} would give every request without {key} the same key: default it to None"
    if (window := operation.window) and min(window.standard, window.bulk) < 1:
        yield f"the window {window.name!r} lets nothing through: give it a size of at least 1"
    for refusal in operation.refusals:
        if not _derives(refusal, Refusal):
            yield f"{name} lists {refusal!r} among its refusals: list classes derived from Refusal"
        elif not 400 <= refusal.status < 600:
            yield f"{refusal.__name__} has the status {refusal.status}: use one such as 409 or 422"


def _report_faults(report: Report, events: list[type[Event]]) -> Iterator[str]:
    name, by = report.name, report.by
    if not _NAME.fullmatch(name):
        yield f"the report {name!r} is named after its function: use one such as daily_sales"
    yield from _fold_faults(report.fold, ("row", "event", "time"))
    if not report.description:
        yield f"{name} needs a docstring: it is what people and models read before they call it"
    if not re.fullmatch(r"(/[a-z][a-z0-9-]*)+", report.path):
        yield f"{name} has the path {report.path!r}: write one like '/analytics/sales'"
    yield from _scope_faults(name, report.scope)
    if by in _PAGE_PARAMETERS or (report.daily and by == "to"):
        yield f"{name} is by {by!r}, which is a parameter of its route already: rename the field"
    for event in report.events:
        if event not in events:
            yield f"{name} takes {event.__name__}, which is never logged: add it to an evolve"
        if by and by not in event.model_fields:
            yield f"{name} is by {by!r}: give {event.__name__} that field, or name another"
        if by in event.personal_fields:
            yield f"{name} is by {by!r}, and a report sees no Personal field: group by an id"
    for field in sorted(report.row.personal_fields):
        yield f"{report.row.__name__}.{field} is Personal, which no report may hold: remove it"
    yield from stored_faults(report.row)


def _derives(annotation: object, base: type) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, base)
