"""Passes and purchases. Amounts are whole minor units, and a key of your own must be a UUID."""

from datetime import date, datetime

from onceward.client.core import Core
from onceward.client.messages import given
from onceward.client.models import MoneyDay, Pass, PassType, Purchase, Reversal, Revision, Spend
from onceward.client.steps import Steps, Stream, iterating, returning


class Money(Core):
    @returning
    def set_up_pass(
        self,
        *,
        name: str,
        currency: str,
        min_amount: int | None = None,
        max_amount: int | None = None,
        key: str | None = None,
    ) -> Steps[PassType]:
        fields = given(name=name, currency=currency, min_amount=min_amount, max_amount=max_amount)
        return self._one(PassType, "POST /pass-types", fields, key)

    @returning
    def sell_prepaid_pass(
        self,
        *,
        pass_type_id: str,
        amount: int,
        customer_id: str | None = None,
        key: str | None = None,
    ) -> Steps[Pass]:
        fields = given(pass_type_id=pass_type_id, amount=amount, customer_id=customer_id)
        return self._one(Pass, "POST /passes", fields, key)

    @returning
    def spend_pass_money(
        self, id: str, *, amount: int, key: str | None = None, if_match: int | None = None
    ) -> Steps[Spend]:
        fields = {"id": id, "amount": amount}
        return self._one(Spend, "POST /passes/{id}/spends", fields, key, if_match)

    @returning
    def reverse_pass_money_spend(
        self, id: str, spend_id: str, *, reason: str | None = None, key: str | None = None
    ) -> Steps[Reversal]:
        fields = given(id=id, spend_id=spend_id, reason=reason)
        return self._one(Reversal, "POST /passes/{id}/spends/{spendId}/reverse", fields, key)

    @returning
    def freeze_pass(self, id: str, *, key: str | None = None) -> Steps[Pass]:
        return self._one(Pass, "POST /passes/{id}/freeze", {"id": id}, key)

    @returning
    def unfreeze_pass(self, id: str, *, key: str | None = None) -> Steps[Pass]:
        return self._one(Pass, "POST /passes/{id}/unfreeze", {"id": id}, key)

    @returning
    def record_purchase(
        self,
        *,
        amount: int,
        currency: str,
        customer_id: str | None = None,
        source_reference: str | None = None,
        key: str | None = None,
    ) -> Steps[Purchase]:
        """Record a purchase. One with a `source_reference` is recorded once, whatever its key."""
        optional = given(customer_id=customer_id, source_reference=source_reference)
        fields = {"amount": amount, "currency": currency, **optional}
        return self._one(Purchase, "POST /purchases", fields, key)

    @returning
    def get_pass_type(self, id: str, *, as_of: int | datetime | None = None) -> Steps[PassType]:
        return self._one(PassType, "GET /pass-types/{id}", {"id": id, "asOf": as_of})

    @returning
    def get_pass(self, id: str, *, as_of: int | datetime | None = None) -> Steps[Pass]:
        return self._one(Pass, "GET /passes/{id}", {"id": id, "asOf": as_of})

    @returning
    def get_spend(self, id: str, *, as_of: int | datetime | None = None) -> Steps[Spend]:
        return self._one(Spend, "GET /spends/{id}", {"id": id, "asOf": as_of})

    @returning
    def get_reversal(self, id: str, *, as_of: int | datetime | None = None) -> Steps[Reversal]:
        return self._one(Reversal, "GET /reversals/{id}", {"id": id, "asOf": as_of})

    @returning
    def get_purchase(self, id: str, *, as_of: int | datetime | None = None) -> Steps[Purchase]:
        return self._one(Purchase, "GET /purchases/{id}", {"id": id, "asOf": as_of})

    @iterating
    def list_pass_types(self) -> Stream[PassType]:
        return self._all(PassType, "GET /pass-types", {})

    @iterating
    def list_passes(self) -> Stream[Pass]:
        return self._all(Pass, "GET /passes", {})

    @iterating
    def list_spends(self) -> Stream[Spend]:
        return self._all(Spend, "GET /spends", {})

    @iterating
    def list_reversals(self) -> Stream[Reversal]:
        return self._all(Reversal, "GET /reversals", {})

    @iterating
    def list_purchases(self) -> Stream[Purchase]:
        return self._all(Purchase, "GET /purchases", {})

    @iterating
    def get_pass_history(self, id: str) -> Stream[Revision]:
        return self._all(Revision, "GET /passes/{id}/history", {"id": id})

    @iterating
    def get_pass_money_analytics(
        self, *, currency: str | None = None, from_: date | None = None, to: date | None = None
    ) -> Stream[MoneyDay]:
        """Give what moved, for each currency and UTC day on which anything did."""
        fields = {"currency": currency, "from": from_, "to": to}
        return self._all(MoneyDay, "GET /analytics/pass-money", fields)
