"""Leads, and the customers that they become."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from onceward.domain import (
    AlreadyExists,
    Command,
    Context,
    Domain,
    Event,
    Importing,
    InvalidRequest,
    Kind,
    Model,
    Operation,
    Personal,
    Record,
    Refusal,
    Unchanged,
    Unique,
    Window,
)
from onceward.domains.contacts import Email, InvalidPhone, Phone, e164, spell_email
from onceward.domains.lead_columns import LEAD_COLUMNS


class Person(Model):
    first_name: Personal[str | None] = None
    last_name: Personal[str | None] = None
    email: Personal[str | None] = None
    phone: Personal[str | None] = None
    address: Personal[str | None] = None
    services_requested: Personal[list[str]] = Field(default_factory=list)
    custom_fields: Personal[dict[str, str]] = Field(default_factory=dict)


_PERSON = tuple(Person.model_fields)


def _person(source: Model) -> dict[str, Any]:
    fields = vars(source)
    return {name: fields[name] for name in _PERSON}


# Events


class LeadCreated(Person, Event, type="lead.created"):
    pass


class LeadUpdated(Person, Event, type="lead.updated"):
    pass


class LeadDeleted(Event, type="lead.deleted"):
    pass


class LeadConverted(Event, type="lead.converted"):
    customer_id: str


class CustomerCreated(Person, Event, type="customer.created"):
    lead_id: Personal[str | None] = None


class ServicesAdded(Event, type="customer.services_added"):
    services: Personal[list[str]] = Field(default_factory=list)


# Records


class Lead(Person, Record):
    """Someone who may become a customer."""


class Customer(Person, Record):
    """A lead that was converted."""

    lead_id: Personal[str | None] = None


def evolve_lead(
    lead: Lead | None, event: LeadCreated | LeadUpdated | LeadDeleted | LeadConverted
) -> Lead | None:
    return Lead(**vars(event)) if isinstance(event, LeadCreated | LeadUpdated) else None


def evolve_customer(customer: Customer, event: CustomerCreated | ServicesAdded) -> Customer:
    if isinstance(event, CustomerCreated):
        return Customer(**vars(event))
    return customer.replace(services_requested=[*customer.services_requested, *event.services])


# Commands


# A null is as good as none, here as in every other field.
_Services = Annotated[list[str] | None, AfterValidator(lambda services: services or [])]
_CustomFields = Annotated[dict[str, str] | None, AfterValidator(lambda fields: fields or {})]


class _LeadFields(Command):
    first_name: str | None = None
    last_name: str | None = None
    email: Email = None
    """The lead's identity, whatever its case. A lead needs an email or a phone."""
    phone: Phone = None
    """Read in the workspace's region unless it has a country code, and kept in E.164."""
    address: str | None = None
    services_requested: _Services = Field(default_factory=list)


class WholeLead(_LeadFields):
    custom_fields: _CustomFields = Field(default_factory=dict)

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        _require_contact(self.email, self.phone)
        return self


class LeadChanges(_LeadFields):
    custom_fields: dict[str, str | None] | None = Field(default_factory=dict)
    """Merged into the lead's own. A null removes that field, and null itself all of them."""


class CustomerNotEditable(Refusal, status=403):
    """This person is a customer already, and changing a customer needs `customers:write`."""


def _require_contact(email: str | None, phone: str | None) -> None:
    if not (email or phone):
        raise InvalidRequest.at("email", "A lead needs an email or a phone")


# Decisions


def create_lead(command: WholeLead, context: Context) -> list[Event]:
    """Create a lead from an email, a phone or both.

    If a lead has that email (or that phone, where there is no email), the refusal
    `already_exists` gives its id. If a customer has it, the services are added to the customer.
    """
    phone = e164(command.phone, context.region)
    identity = {"email": command.email} if command.email else {"phone": phone}
    if customer := context.find(Customer, **identity):
        return _add_services(customer, command.services_requested or [], context)
    return [LeadCreated(**vars(command) | {"phone": phone}, record_id=context.new_id())]


def _add_services(customer: Customer, services: list[str], context: Context) -> list[Event]:
    if context.in_job:
        raise AlreadyExists("This person is a customer already.", id=customer.id, kind="customer")
    if not context.may("customers:write"):
        raise CustomerNotEditable
    new = [name for name in dict.fromkeys(services) if name not in customer.services_requested]
    return [ServicesAdded(record_id=customer.id, services=new) if new else Unchanged.of(customer)]


def replace_lead(lead: Lead, command: WholeLead, context: Context) -> list[Event]:
    """Replace all of a lead's fields. Any that you leave out is cleared."""
    return _become(lead, _person(command), context)


def update_lead(lead: Lead, command: LeadChanges, context: Context) -> list[Event]:
    """Change only the fields that you send. A null clears a field."""
    sent = {name: getattr(command, name) for name in command.model_fields_set}
    changes = command.custom_fields
    merged = {} if changes is None else {**lead.custom_fields, **changes}
    sent["custom_fields"] = {name: value for name, value in merged.items() if value is not None}
    return _become(lead, _person(lead) | sent, context)


def _become(lead: Lead, person: dict[str, Any], context: Context) -> list[Event]:
    _require_contact(person["email"], person["phone"])
    if person["phone"] != lead.phone:
        person["phone"] = e164(person["phone"], context.region)
    return [] if person == _person(lead) else [LeadUpdated(**person)]


def delete_lead(lead: Lead) -> list[Event]:
    """Delete a lead. Its history stays in the log until the lead is erased."""
    return [LeadDeleted()]


def convert_lead(lead: Lead, context: Context) -> list[Event]:
    """Turn a lead into a customer with the same details. The lead itself is then gone."""
    customer_id = context.new_id()
    return [
        CustomerCreated(**_person(lead), lead_id=lead.id, record_id=customer_id),
        LeadConverted(customer_id=customer_id),
    ]


# Leads and customers share these, so one person cannot be both.
_IDENTITY = [
    Unique("email", ignore_case=True, spelling=spell_email),
    Unique("phone", unless="email"),
]

domain = Domain(
    "leads",
    kinds=[
        Kind(Lead, evolve_lead, "/leads", unique=_IDENTITY),
        Kind(Customer, evolve_customer, "/customers", unique=_IDENTITY, scope="customers:read"),
    ],
    operations=[
        Operation(
            create_lead,
            "POST /leads",
            answers=[Lead, Customer],
            refusals=[InvalidPhone, AlreadyExists, CustomerNotEditable],
            window=Window("leads-created", standard=20),
            importing=Importing(
                LEAD_COLUMNS, update=update_lead, restore=replace_lead, remove=delete_lead
            ),
        ),
        Operation(replace_lead, "PUT /leads/{id}", refusals=[InvalidPhone, AlreadyExists]),
        Operation(update_lead, "PATCH /leads/{id}", refusals=[InvalidPhone, AlreadyExists]),
        Operation(delete_lead, "DELETE /leads/{id}", sensitive=True),
        Operation(
            convert_lead,
            "POST /leads/{id}/convert",
            answers=[Customer],
            statuses=[201],
            scope="customers:write",
        ),
    ],
)
