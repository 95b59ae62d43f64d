"""The three kinds of value in a domain: commands, events and records."""

from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Self, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel, to_snake

T = TypeVar("T")

_PERSONAL = object()
Personal: TypeAlias = Annotated[T, _PERSONAL]
"""Marks a field of an event or a record that erasure resets to its default."""

_UNSET_TIME = datetime.fromtimestamp(0, UTC)


class Model(BaseModel):
    """An immutable value whose fields are snake_case in Python and camelCase in JSON."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
        # An error that reaches a log must not carry a customer's data.
        hide_input_in_errors=True,
        defer_build=True,
    )

    personal_fields: ClassVar[set[str]] = set()

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        fields = cls.model_fields.items()
        cls.personal_fields = {name for name, field in fields if _PERSONAL in field.metadata}

    def replace(self, **changes: Any) -> Self:
        """Return a copy with these fields changed."""
        if unknown := changes.keys() - vars(self).keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)!r}")
        return self.model_copy(update=changes)

    def to_json(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self)


class Command(Model):
    model_config = ConfigDict(extra="forbid")


class Record(Model):
    # The engine fills these in after each event.
    id: str = ""
    version: int = 0
    created_at: datetime = _UNSET_TIME
    updated_at: datetime = _UNSET_TIME


class Event(Model):
    """A fact about one record: `class OrderPlaced(Event, type="order.placed")`."""

    event_type: ClassVar[str] = ""
    event_version: ClassVar[int] = 1

    record_id: str = Field("", exclude=True)
    """Left empty, it is the record in the operation's path, or else a new one."""

    def __init_subclass__(cls, type: str = "", version: int = 1) -> None:
        super().__init_subclass__()
        cls.event_type, cls.event_version = type, version

    @classmethod
    def upgrade(cls, data: dict[str, Any], version: int) -> dict[str, Any]:
        """Turn the camelCase data that an earlier `version` stored into the current shape."""
        raise NotImplementedError(f"{cls.event_type} cannot read version {version}")


class Unchanged(Event, type="request.unchanged"):
    """A write ran, found nothing to change, and answered with the record as it was."""

    kind: str

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls(record_id=record.id, kind=to_snake(type(record).__name__))


class Refused(Event, type="request.refused"):
    """A write ran and one of its rules refused it."""

    code: str


class Erased(Event, type="record.erased"):
    """A record's personal data was removed from the entries at these positions."""

    kind: str
    positions: list[int]
    identities: list[str] = []
    """Keyed digests of the unique values that it held, so that no import brings them back."""


class Deleted(Model):
    """The answer about a record that the write removed."""

    id: str
    deleted: bool = True
