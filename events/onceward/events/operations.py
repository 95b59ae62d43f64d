"""Declaring an operation: one rule, from which its route, tool, replay and import all come."""

import inspect
import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_type_hints

from onceward.events.columns import Columns
from onceward.events.context import Context
from onceward.events.kinds import DeclarationError
from onceward.events.models import Command, Event, Model, Record, Unchanged
from onceward.events.refusals import Refusal, VersionMismatch

_ROUTE = re.compile(r"(GET|POST|PUT|PATCH|DELETE) ((?:/(?:[a-z0-9-]+|\{[a-zA-Z]+\}))+)")

_ROLES: tuple[type, ...] = (Record, Command, Context)

Decide = Callable[..., Sequence[Event]]


class NoFields(Command):
    pass


@dataclass(frozen=True)
class Window:
    """How many of something a workspace may do in a minute, on each plan."""

    name: str
    standard: int
    bulk: int = 10_000_000


@dataclass(frozen=True)
class Importing:
    """How a job maps, updates and undoes the records that an operation creates."""

    columns: Columns | None = None
    update: Decide | None = None
    """Runs with a row's filled cells where it matches a record and `onDuplicate` is `update`."""
    restore: Decide | None = None
    """Runs with a record's earlier fields to undo an update."""
    remove: Decide | None = None
    """Runs to undo a creation."""


class Endpoint:
    """What REST, MCP and OpenAPI need to know of a read or a write.

    Its name and description are those of `function`, and `command` is all that it takes.
    """

    takes_file = False
    """Whether its body over REST is a file, so that all of its fields come in the query."""
    needs_approval_only = False
    """Whether it is of use only to a token made with `--needs-approval`."""
    other_scope = ""
    """A scope that admits a caller as well. The endpoint then gives what that one allows."""

    def __init__(
        self,
        function: Callable[..., object],
        route: str,
        command: type[Command],
        *,
        answers: Sequence[type[Model]] = (),
        refusals: Sequence[type[Refusal]] = (),
        scope: str = "",
        feature: str = "",
        name: str = "",
        description: str = "",
    ) -> None:
        self.name = name or function.__name__
        if not (parts := _ROUTE.fullmatch(route)):
            raise DeclarationError(
                f"{self.name} has the route {route!r}: write one like 'POST /orders/{{id}}/cancel'"
            )
        self.method, self.path = parts.groups()
        self.parameters: list[str] = re.findall(r"\{(\w+)\}", self.path)
        self.description = description or inspect.getdoc(function) or ""
        self.command = command
        self.answers = tuple(answers)
        self.refusals = tuple(refusals)
        self.scope = scope
        self.feature = feature

    def scope_for(self, held: Container[str]) -> str:
        """Return the scope to require of a token that holds these."""
        return self.other_scope if self.other_scope in held else self.scope


class Write(Endpoint):
    """An endpoint that takes a key and leaves an entry in the log."""

    record: type[Record] | None = None
    """The kind of record that `{id}` in the path names."""
    statuses: Sequence[int] = (200,)
    """What it may answer with once it has run."""
    sensitive = False
    sometimes_sensitive = False
    """Whether its decision says, case by case, if it is."""
    permanent_key: bool | str = False
    window: Window | None = None
    takes_query = False
    """Whether its fields may also come in the query string."""


class Operation(Write):
    """A write that is decided by a pure function.

    `decide` takes, by annotation, any of: the record in the path, a command, and a `Context`.
    It returns events, and the record of the first is the answer.
    """

    def __init__(
        self,
        decide: Decide,
        route: str,
        *,
        answers: Sequence[type[Record]] = (),
        refusals: Sequence[type[Refusal]] = (),
        statuses: Sequence[Literal[200, 201]] = (),
        scope: str = "",
        sensitive: bool = False,
        summary: Callable[[Any], str] | None = None,
        permanent_key: Literal[True] | str = "",
        window: Window | None = None,
        importing: Importing | None = None,
    ) -> None:
        hints = get_type_hints(decide)
        roles = [_role(decide, name, hints) for name in inspect.signature(decide).parameters]
        self._places = [_ROLES.index(role) for role in roles]
        taken = dict(zip(roles, hints.values(), strict=False))
        command = taken.get(Command, NoFields)
        super().__init__(decide, route, command, answers=answers, refusals=refusals, scope=scope)
        self.decide = decide
        self.record = taken.get(Record)
        self.statuses = statuses
        self.sensitive = sensitive
        self.summary = summary
        self.permanent_key = permanent_key
        self.window = window
        self.importing = importing or Importing()

    def summarize(self, first: Event) -> str:
        """Say what a held write would do. It is kept for ever, so it sees no personal field."""
        kept = {name: value for name, value in first if name not in first.personal_fields}
        return self.summary(first.model_construct(**kept)) if self.summary else ""

    def run(
        self,
        context: Context,
        command: Command,
        record_id: str = "",
        versions: Sequence[int] | None = None,
    ) -> Sequence[Event]:
        """Decide a command, and give each event the id of its record."""
        record = context.get(self.record, record_id) if self.record else None
        if record and versions is not None and record.version not in versions:
            raise VersionMismatch(version=record.version)
        try:
            events = self.decide(*map((record, command, context).__getitem__, self._places))
        except (SystemExit, OSError) as bug:
            # As they are, one would stop the worker and the other would pass for an outage.
            raise RuntimeError(f"{self.name} raised {type(bug).__name__}") from bug
        if not events and record:
            return [Unchanged.of(record)]
        if not events:
            raise TypeError(f"{self.name} returned no event: return [Unchanged.of(record)]")
        return context.address(events, record)


def _role(decide: Decide, name: str, hints: dict[str, Any]) -> type:
    annotation = hints.get(name)
    for role in _ROLES:
        if isinstance(annotation, type) and issubclass(annotation, role):
            return role
    raise DeclarationError(
        f"{decide.__name__} has the parameter {name!r}: "
        f"annotate it with one of your Record or Command classes, or with Context"
    )
