"""What every peer shares: the shape of a lead, and Onceward's own checks of emails and phones."""

import hashlib
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from onceward.domains.contacts import Email, InvalidPhone, e164


def _phone(text: str) -> str | None:
    try:
        return e164(text, "US")
    except InvalidPhone as error:
        raise ValueError(str(error)) from error


class LeadChange(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, extra="forbid")

    first_name: str | None = Field(None, max_length=200)
    last_name: str | None = Field(None, max_length=200)
    email: Email = None
    phone: Annotated[str, AfterValidator(_phone)] | None = None
    address: str | None = Field(None, max_length=1000)
    services_requested: list[str] = Field(default_factory=list)
    custom_fields: dict[str, str] = Field(default_factory=dict)

    def changes(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_unset=True) | {"updatedAt": _now()}


class NewLead(LeadChange):
    @model_validator(mode="after")
    def can_be_reached(self) -> Self:
        if not (self.email or self.phone):
            raise ValueError("a lead needs an email or a phone")
        return self

    @property
    def identity(self) -> str | None:
        return self.email or self.phone

    def record(self, lead_id: str) -> dict[str, Any]:
        now = _now()
        fields = self.model_dump(by_alias=True)
        return {"id": lead_id, **fields, "createdAt": now, "updatedAt": now, "version": 1}


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def _now() -> str:
    return datetime.now(UTC).isoformat()
