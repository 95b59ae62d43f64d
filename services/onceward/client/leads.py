"""Leads and customers."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TypedDict, Unpack

from onceward.client.core import Core
from onceward.client.models import Customer, Deleted, Erasure, Lead
from onceward.client.steps import Steps, Stream, iterating, returning


class _LeadFields(TypedDict, total=False):
    first_name: str | None
    last_name: str | None
    email: str | None
    phone: str | None
    address: str | None
    services_requested: Sequence[str]


class WholeLead(_LeadFields, total=False):
    custom_fields: Mapping[str, str]


class LeadChanges(_LeadFields, total=False):
    custom_fields: Mapping[str, str | None]


class Leads(Core):
    @returning
    def create_lead(
        self, *, key: str | None = None, **fields: Unpack[WholeLead]
    ) -> Steps[Lead | Customer]:
        """Create a lead. If the person is a customer, add the services and return the customer."""
        reply = yield from self._call("POST /leads", fields, key)
        return Lead.of(reply) if reply.status == 201 else Customer.of(reply)

    @returning
    def replace_lead(
        self,
        id: str,
        *,
        key: str | None = None,
        if_match: int | None = None,
        **fields: Unpack[WholeLead],
    ) -> Steps[Lead]:
        """Replace all of a lead's fields. Any that you leave out is cleared."""
        return self._one(Lead, "PUT /leads/{id}", {"id": id, **fields}, key, if_match)

    @returning
    def update_lead(
        self,
        id: str,
        *,
        key: str | None = None,
        if_match: int | None = None,
        **fields: Unpack[LeadChanges],
    ) -> Steps[Lead]:
        """Change only the fields that you give. None clears a field."""
        return self._one(Lead, "PATCH /leads/{id}", {"id": id, **fields}, key, if_match)

    @returning
    def delete_lead(
        self, id: str, *, key: str | None = None, if_match: int | None = None
    ) -> Steps[Deleted]:
        return self._one(Deleted, "DELETE /leads/{id}", {"id": id}, key, if_match)

    @returning
    def convert_lead(
        self, id: str, *, key: str | None = None, if_match: int | None = None
    ) -> Steps[Customer]:
        return self._one(Customer, "POST /leads/{id}/convert", {"id": id}, key, if_match)

    @returning
    def erase_lead(self, id: str, *, key: str | None = None) -> Steps[Erasure]:
        """Remove the person from everything stored. It cannot be undone."""
        return self._one(Erasure, "POST /leads/{id}/erase", {"id": id}, key)

    @returning
    def erase_customer(self, id: str, *, key: str | None = None) -> Steps[Erasure]:
        """Remove the person from everything stored. It cannot be undone."""
        return self._one(Erasure, "POST /customers/{id}/erase", {"id": id}, key)

    @returning
    def get_lead(self, id: str, *, as_of: int | datetime | None = None) -> Steps[Lead]:
        """Read a lead as it is, or as it was at a position of the log or a time."""
        return self._one(Lead, "GET /leads/{id}", {"id": id, "asOf": as_of})

    @returning
    def get_customer(self, id: str, *, as_of: int | datetime | None = None) -> Steps[Customer]:
        return self._one(Customer, "GET /customers/{id}", {"id": id, "asOf": as_of})

    @iterating
    def list_leads(self, *, email: str | None = None) -> Stream[Lead]:
        """Give every lead, oldest first, fetching pages as they are needed."""
        return self._all(Lead, "GET /leads", {"email": email})

    @iterating
    def list_customers(self, *, email: str | None = None) -> Stream[Customer]:
        return self._all(Customer, "GET /customers", {"email": email})
