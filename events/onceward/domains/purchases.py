"""Purchases that were made elsewhere, each recorded once."""

from pydantic import Field

from onceward.domain import (
    Command,
    Context,
    Domain,
    Event,
    Kind,
    Model,
    NotFound,
    Operation,
    Personal,
    Record,
)
from onceward.domains.leads import Customer
from onceward.domains.money import Amount, Currency


class _Details(Model):
    amount: int
    currency: str
    customer_id: str | None = None
    source_reference: Personal[str | None] = None


class PurchaseRecorded(_Details, Event, type="purchase.recorded"):
    pass


class Purchase(_Details, Record):
    """Money that someone paid."""


def evolve(purchase: Purchase | None, event: PurchaseRecorded) -> Purchase:
    return Purchase(**vars(event))


class RecordPurchase(Command):
    amount: Amount
    """In minor units: 2500 is $25.00."""
    currency: Currency
    """Three letters, such as USD."""
    customer_id: str | None = None
    """The id of a customer of this workspace."""
    source_reference: str | None = Field(None, max_length=255, pattern=r"\S")
    """The purchase's own id in the system that it comes from."""


def record_purchase(command: RecordPurchase, context: Context) -> list[Event]:
    """Record a purchase. One with a `sourceReference` is recorded once, whatever its key."""
    if command.customer_id is not None:
        context.get(Customer, command.customer_id)
    return [PurchaseRecorded(**vars(command))]


domain = Domain(
    "purchases",
    kinds=[Kind(Purchase, evolve, "/purchases")],
    operations=[
        Operation(
            record_purchase,
            "POST /purchases",
            refusals=[NotFound],
            statuses=[201],
            permanent_key="source_reference",
        )
    ],
)
