"""Declaring a kind of record: where it is served, how it evolves, what is unique about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from enum import Enum
from typing import Any, TypeVar, get_args, get_type_hints

from pydantic.alias_generators import to_snake

from onceward.events.models import Erased, Event, Record

R = TypeVar("R", bound=Record)
E = TypeVar("E", bound=Event)

_EPOCH = datetime.fromtimestamp(0, UTC)
_UNROUNDED = Context(MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX)


class DeclarationError(Exception):
    """A domain is declared wrongly. The message says what to change."""


@dataclass(frozen=True)
class Unique:
    """No two records of a domain hold the same value in a field of this name."""

    field: str
    ignore_case: bool = False
    unless: str = ""
    """A field that, where it has a value, lifts the rule."""
    spelling: Callable[[str], str] = str
    """Turns what a caller filters the list by into the value as it is stored."""


class Kind:
    """A kind of record. Its events are those that `evolve` is annotated to take."""

    def __init__(
        self,
        record: type[R],
        evolve: Callable[[Any, E], R | None],
        path: str = "",
        *,
        unique: Sequence[Unique | str] = (),
        scope: str = "",
    ) -> None:
        self.record: type[Record] = record
        self.name = to_snake(record.__name__)
        self.label = self.name.replace("_", " ")
        self.path = path
        self.scope = scope
        self.domain = ""
        rules = [Unique(rule) if isinstance(rule, str) else rule for rule in unique]
        self.unique = {rule.field: rule for rule in rules}
        self.events = event_classes(evolve)
        self.evolve_function: Callable[[Any, Any], Record | None] = evolve

    @property
    def wholly_personal(self) -> bool:
        """Erasure removes such a record, and only blanks the personal fields of another."""
        own = self.record.model_fields.keys() - Record.model_fields.keys()
        return own == self.record.personal_fields

    def evolve(self, record: Record | None, event: Event, time: datetime) -> Record | None:
        erased = type(event) is Erased
        after = self._erase(record) if erased else self.evolve_function(record, event)
        if after is None:
            return None
        if type(after) is not self.record:
            name, wanted = self.evolve_function.__name__, self.record.__name__
            raise TypeError(f"{name} returned {type(after).__name__}: return a {wanted}, or None")
        if after is record:
            after = after.model_copy()
        vars(after).update(
            id=event.record_id,
            version=record.version + 1 if record else 1,
            created_at=record.created_at if record else time,
            updated_at=time,
        )
        return after

    def unique_value(self, field: str, value: object) -> str:
        text = value if type(value) is str else _one_text(value)
        if self.unique[field].ignore_case:
            text = text.strip().lower()
        return f"{self.domain}.{field}:{text}"

    def unique_values(self, record: Record | None) -> list[str]:
        if record is None:
            return []
        fields = vars(record)
        return [
            self.unique_value(name, fields[name])
            for name, rule in self.unique.items()
            if fields[name] is not None and not fields.get(rule.unless)
        ]

    def _erase(self, record: Record | None) -> Record | None:
        if record is None or self.wholly_personal:
            return None
        kept = vars(record).keys() - record.personal_fields
        return self.record.model_construct(**{name: getattr(record, name) for name in kept})


def _one_text(value: object) -> str:
    """Give equal values the same text, such as one moment in two time zones, or 1.0 and 1.00."""
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, datetime) and value.tzinfo:
        value = value - _EPOCH
    elif isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        value = Decimal(str(value)).normalize(_UNROUNDED) or 0
    return str(value)


def event_classes(function: Callable[..., object]) -> tuple[type[Event], ...]:
    """Return the events that a function's `event` parameter is annotated to take."""
    annotation: Any = get_type_hints(function).get("event")
    classes = get_args(annotation) or (annotation,)
    if not all(isinstance(c, type) and issubclass(c, Event) and c is not Event for c in classes):
        raise DeclarationError(
            f"{function.__name__} must name the events it takes: "
            f"give it a parameter such as `event: OrderPlaced | OrderCancelled`"
        )
    return classes
