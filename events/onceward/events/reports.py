"""Declaring a report: a projection of your own, which follows the log and is served as a list."""

import hashlib
import inspect
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeAlias, get_args, get_type_hints

from pydantic_core import to_json, to_jsonable_python

from onceward.events.kinds import DeclarationError, event_classes
from onceward.events.models import Event, Model

# PostgreSQL cannot index much more than this many characters of four bytes.
_GROUP_CHARACTERS = 200

Place: TypeAlias = tuple[str, str]
"""A row's day, which is empty unless the report is daily, and its group. Rows sort by it."""


class Report:
    """Rows that `fold(row, event, time)` makes from the events that it is annotated to take.

    Events with the same value in the field `by` are a group, and `row` is what `fold` last gave
    for that group, or None. A `daily` report keeps each group's last row of every UTC day.
    """

    def __init__(
        self,
        fold: Callable[[Any, Any, datetime], Model | None],
        path: str,
        *,
        by: str = "",
        daily: bool = False,
        scope: str = "",
        version: int = 1,
    ) -> None:
        self.fold = fold
        self.name = fold.__name__
        self.description = inspect.getdoc(fold) or ""
        self.path = path
        self.by = by
        self.daily = daily
        self.scope = scope
        self.version = version
        self.domain = ""
        self.events = event_classes(fold)
        self.event_types = sorted(event.event_type for event in self.events)
        self.row = _row_class(fold)

    @cached_property
    def id(self) -> str:
        """Files its rows. A report that changes shape gets a new id, and so starts afresh."""
        shape = self.version, self.by, self.daily, self.event_types, list(self.row.model_fields)
        return f"{self.name}.{_digest(repr(shape))[:8]}"

    def group_of(self, event: Event) -> str:
        if not self.by:
            return ""
        # As JSON spells it, since that is how callers name it.
        value = to_jsonable_python(getattr(event, self.by))
        return group_named(value if isinstance(value, str) else to_json(value).decode())

    def apply(
        self, latest: dict[str, Model | None], events: Iterable[tuple[Event, datetime]]
    ) -> dict[Place, Model | None]:
        """Bring each group's `latest` row up to date, and return the rows that changed."""
        changed = {}
        for event, time in events:
            group = self.group_of(event)
            day = time.astimezone(UTC).date().isoformat() if self.daily else ""
            changed[day, group] = latest[group] = self.fold(latest.get(group), event, time)
        return changed


def group_named(text: str) -> str:
    return text if len(text) <= _GROUP_CHARACTERS else text[:_GROUP_CHARACTERS] + _digest(text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _row_class(fold: Callable[..., object]) -> type[Model]:
    annotation = get_type_hints(fold).get("return")
    for option in get_args(annotation) or (annotation,):
        if isinstance(option, type) and issubclass(option, Model):
            return option
    raise DeclarationError(
        f"{fold.__name__} must name the rows it makes: annotate it with `-> YourRow`, a Model"
    )
