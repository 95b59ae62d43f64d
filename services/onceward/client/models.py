"""What the API answers with. Fields that a newer server adds are in `reply.data`."""

from datetime import datetime
from typing import Any, Literal, Self, TypeAlias

import msgspec

from onceward.client.messages import Reply

ApprovalState: TypeAlias = Literal["pending", "approved", "rejected", "run", "expired"]


class Model(msgspec.Struct, rename="camel", dict=True):
    @property
    def reply(self) -> Reply:
        """The answer that brought this: its request id, its key, and whether it was a replay."""
        reply: Reply = vars(self)["reply"]
        return reply

    @classmethod
    def of(cls, reply: Reply) -> Self:
        return cls._from(reply.data, reply)

    @classmethod
    def all_of(cls, reply: Reply) -> list[Self]:
        return [cls._from(data, reply) for data in reply.data]

    @classmethod
    def _from(cls, data: object, reply: Reply) -> Self:
        value = msgspec.convert(data, cls)
        vars(value)["reply"] = reply
        return value

    def to_dict(self) -> dict[str, Any]:
        """Return JSON values, under the API's own names."""
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields


class Record(Model):
    id: str
    version: int
    created_at: datetime
    updated_at: datetime


class Deleted(Model):
    id: str
    deleted: bool


class Person(Record):
    first_name: str | None
    last_name: str | None
    email: str | None
    phone: str | None
    address: str | None
    services_requested: list[str]
    custom_fields: dict[str, str]


class Lead(Person):
    pass


class Customer(Person):
    lead_id: str | None


class Approval(Model):
    id: str
    state: ApprovalState
    url: str
    summary: str
    operation: str
    record_id: str | None
    arguments: dict[str, Any] | None
    requested_by: str
    decided_by: str | None
    created_at: datetime
    expires_at: datetime
