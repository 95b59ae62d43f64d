"""Prepaid passes: money that is stored, spent, and given back.

A spend and a reversal are records of their own, so a pass stays small however often it is used.
"""

from datetime import date, datetime
from typing import Self

from pydantic import Field, model_validator

from onceward.domain import (
    Command,
    Context,
    Domain,
    Event,
    InvalidRequest,
    Kind,
    Model,
    NotFound,
    Operation,
    Personal,
    Record,
    Refusal,
    Report,
)
from onceward.domains.leads import Customer
from onceward.domains.money import Amount, Currency


class _Terms(Model):
    name: str
    currency: str
    min_amount: int | None = None
    max_amount: int | None = None


class _Sale(Model):
    pass_type_id: str
    customer_id: str | None = None
    currency: str
    amount: int
    """What the pass was sold with, in minor units."""


class _Movement(Model):
    pass_id: str
    currency: str
    amount: int
    balance: int
    """The pass's balance just after it."""


# Events


class PassTypeSetUp(_Terms, Event, type="pass_type.set_up"):
    pass


class PassSold(_Sale, Event, type="pass.sold"):
    pass


class MoneySpent(Event, type="pass.money_spent"):
    spend_id: str
    amount: int


class MoneyReturned(Event, type="pass.money_returned"):
    reversal_id: str
    amount: int


class PassFrozen(Event, type="pass.frozen"):
    pass


class PassUnfrozen(Event, type="pass.unfrozen"):
    pass


class SpendMade(_Movement, Event, type="spend.made"):
    pass


class SpendReversed(Event, type="spend.reversed"):
    reversal_id: str


class ReversalMade(_Movement, Event, type="reversal.made"):
    spend_id: str
    reason: Personal[str | None] = None


# Records


class PassType(_Terms, Record):
    """The currency and the amounts in which passes may be sold."""


class Pass(_Sale, Record):
    """Stored money."""

    balance: int
    frozen: bool = False


class Spend(_Movement, Record):
    """Money that was taken from a pass."""

    reversal_id: str | None = None


class Reversal(_Movement, Record):
    """The whole of a spend, given back to its pass."""

    spend_id: str
    reason: Personal[str | None] = None


def evolve_pass_type(pass_type: PassType | None, event: PassTypeSetUp) -> PassType:
    return PassType(**vars(event))


def evolve_pass(
    pass_: Pass, event: PassSold | MoneySpent | MoneyReturned | PassFrozen | PassUnfrozen
) -> Pass:
    match event:
        case MoneySpent():
            return pass_.replace(balance=pass_.balance - event.amount)
        case MoneyReturned():
            return pass_.replace(balance=pass_.balance + event.amount)
        case PassSold():
            return Pass(**vars(event), balance=event.amount)
        case PassFrozen() | PassUnfrozen():
            return pass_.replace(frozen=isinstance(event, PassFrozen))


def evolve_spend(spend: Spend, event: SpendMade | SpendReversed) -> Spend:
    if isinstance(event, SpendMade):
        return Spend(**vars(event))
    return spend.replace(reversal_id=event.reversal_id)


def evolve_reversal(reversal: Reversal | None, event: ReversalMade) -> Reversal:
    return Reversal(**vars(event))


# Commands


class SetUpPass(Command):
    name: str = Field(min_length=1, max_length=200)
    currency: Currency
    """Three letters, such as USD."""
    min_amount: Amount | None = None
    """The least that a pass may be sold with, in minor units."""
    max_amount: Amount | None = None
    """The most that a pass may be sold with, in minor units."""

    @model_validator(mode="after")
    def _leaves_an_amount(self) -> Self:
        if self.min_amount and self.max_amount and self.min_amount > self.max_amount:
            raise InvalidRequest.at("maxAmount", "Should be at least minAmount")
        return self


class SellPass(Command):
    pass_type_id: str
    amount: Amount
    """In minor units of the pass type's currency: 2500 is $25.00."""
    customer_id: str | None = None
    """The id of a customer of this workspace."""


class SpendMoney(Command):
    amount: Amount
    """In minor units of the pass's currency: 2500 is $25.00."""


class ReverseSpend(Command):
    spend_id: str
    reason: str | None = Field(None, max_length=1000)


class AmountOutOfRange(Refusal):
    """A pass of this type cannot be sold with this amount."""


class InsufficientBalance(Refusal, status=409, strategy="fix_request"):
    """The pass holds less than this amount."""


class AlreadyReversed(Refusal, status=409):
    """This spend was reversed already."""


class Frozen(Refusal, status=409, code="pass_frozen", strategy="contact_support"):
    """The pass is frozen, and no money moves until it is unfrozen."""


# Decisions


def set_up_pass(command: SetUpPass) -> list[Event]:
    """Set up a type of pass, which passes can then be sold as."""
    return [PassTypeSetUp(**vars(command))]


def sell_prepaid_pass(command: SellPass, context: Context) -> list[Event]:
    """Sell a pass that holds this amount. The key must be a UUID, and never expires."""
    terms = context.get(PassType, command.pass_type_id)
    if command.customer_id is not None:
        context.get(Customer, command.customer_id)
    if not (terms.min_amount or 0) <= command.amount <= (terms.max_amount or command.amount):
        raise AmountOutOfRange(min_amount=terms.min_amount, max_amount=terms.max_amount)
    return [PassSold(**vars(command), currency=terms.currency)]


def spend_pass_money(pass_: Pass, command: SpendMoney, context: Context) -> list[Event]:
    """Take an amount from a pass, or nothing at all. The key must be a UUID, and never expires."""
    if pass_.frozen:
        raise Frozen
    if command.amount > pass_.balance:
        raise InsufficientBalance(balance=pass_.balance)
    spend_id, amount = context.new_id(), command.amount
    return [
        SpendMade(
            record_id=spend_id,
            pass_id=pass_.id,
            currency=pass_.currency,
            amount=amount,
            balance=pass_.balance - amount,
        ),
        MoneySpent(record_id=pass_.id, spend_id=spend_id, amount=amount),
    ]


def reverse_pass_money_spend(pass_: Pass, command: ReverseSpend, context: Context) -> list[Event]:
    """Give a whole spend back to its pass, once. The key must be a UUID, and never expires."""
    spend = context.get(Spend, command.spend_id)
    if spend.pass_id != pass_.id:
        raise NotFound("This pass has no such spend.")
    if spend.reversal_id:
        raise AlreadyReversed(reversal_id=spend.reversal_id)
    if pass_.frozen:
        raise Frozen
    reversal_id = context.new_id()
    return [
        ReversalMade(
            **vars(command),
            record_id=reversal_id,
            pass_id=pass_.id,
            currency=pass_.currency,
            amount=spend.amount,
            balance=pass_.balance + spend.amount,
        ),
        SpendReversed(record_id=spend.id, reversal_id=reversal_id),
        MoneyReturned(reversal_id=reversal_id, amount=spend.amount),
    ]


def _describe_reversal(event: ReversalMade) -> str:
    return (
        f"Give {event.amount} minor units of {event.currency} back to pass {event.pass_id}, "
        f"reversing spend {event.spend_id}"
    )


def freeze_pass(pass_: Pass) -> list[Event]:
    """Stop all spends and reversals on a pass. Freezing a frozen pass changes nothing."""
    return [] if pass_.frozen else [PassFrozen()]


def unfreeze_pass(pass_: Pass) -> list[Event]:
    """Let a frozen pass be used again."""
    return [PassUnfrozen()] if pass_.frozen else []


# Analytics


class MoneyDay(Model):
    """What moved in one currency on one day, in minor units."""

    day: date
    """In UTC."""
    currency: Currency
    sold: int = 0
    spent: int = 0
    reversed: int = 0
    outstanding: int = 0
    """The sum of all balances in this currency at the end of the day, or now."""


def pass_money_analytics(
    row: MoneyDay | None, event: PassSold | SpendMade | ReversalMade, time: datetime
) -> MoneyDay:
    """Money sold, spent, reversed and outstanding, for each currency and day on which any moved."""
    if row is None or row.day != time.date():
        carried = row.outstanding if row else 0
        row = MoneyDay(day=time.date(), currency=event.currency, outstanding=carried)
    amount = event.amount
    match event:
        case SpendMade():
            return row.replace(spent=row.spent + amount, outstanding=row.outstanding - amount)
        case PassSold():
            return row.replace(sold=row.sold + amount, outstanding=row.outstanding + amount)
        case ReversalMade():
            return row.replace(reversed=row.reversed + amount, outstanding=row.outstanding + amount)


domain = Domain(
    "passes",
    kinds=[
        Kind(PassType, evolve_pass_type, "/pass-types"),
        Kind(Pass, evolve_pass, "/passes"),
        Kind(Spend, evolve_spend, "/spends"),
        Kind(Reversal, evolve_reversal, "/reversals"),
    ],
    operations=[
        Operation(set_up_pass, "POST /pass-types", statuses=[201]),
        Operation(
            sell_prepaid_pass,
            "POST /passes",
            refusals=[NotFound, AmountOutOfRange],
            statuses=[201],
            permanent_key=True,
        ),
        Operation(
            spend_pass_money,
            "POST /passes/{id}/spends",
            answers=[Spend],
            refusals=[InsufficientBalance, Frozen],
            statuses=[201],
            permanent_key=True,
        ),
        Operation(
            reverse_pass_money_spend,
            "POST /passes/{id}/spends/{spendId}/reverse",
            answers=[Reversal],
            refusals=[AlreadyReversed, Frozen],
            statuses=[201],
            permanent_key=True,
            sensitive=True,
            summary=_describe_reversal,
        ),
        Operation(freeze_pass, "POST /passes/{id}/freeze"),
        Operation(unfreeze_pass, "POST /passes/{id}/unfreeze"),
    ],
    reports=[Report(pass_money_analytics, "/analytics/pass-money", by="currency", daily=True)],
)
