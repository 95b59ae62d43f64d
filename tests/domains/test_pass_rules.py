from datetime import UTC, date, datetime

import pytest

from onceward.domain import Scenarios, id_of, new_id
from onceward.domains import leads, passes
from onceward.domains.leads import Customer, CustomerCreated
from onceward.domains.passes import (
    MoneyDay,
    MoneySpent,
    Pass,
    PassFrozen,
    PassSold,
    PassType,
    PassTypeSetUp,
    Reversal,
    ReverseSpend,
    SellPass,
    Spend,
    SpendMade,
    SpendMoney,
    freeze_pass,
    pass_money_analytics,
    unfreeze_pass,
)

given = Scenarios(passes.domain, leads.domain)
CARD = PassTypeSetUp(name="Card", currency="USD", min_amount=100, max_amount=1000)
SOLD = PassSold(pass_type_id=id_of(PassType), currency="USD", amount=500)
REVERSE = ReverseSpend(spend_id=new_id(1), reason="Wrong till")


def sale(amount=500, **fields):
    return SellPass(**{"pass_type_id": id_of(PassType), "amount": amount, **fields})


@pytest.mark.parametrize("amount", [100, 1000])
def test_a_pass_is_sold_at_either_end_of_its_range(amount):
    given(CARD).when(sale(amount)).then_has(Pass, balance=amount, currency="USD")


@pytest.mark.parametrize("amount", [99, 1001])
def test_a_pass_is_not_sold_outside_its_range(amount):
    given(CARD).when(sale(amount)).then_refused("amount_out_of_range", min_amount=100)


def test_a_sale_names_a_real_type_and_a_real_customer():
    shop = given(CARD, CustomerCreated(email="ada@example.com"))
    shop.when(sale(pass_type_id=id_of("other"))).then_refused("not_found")
    shop.when(sale(customer_id="ada@example.com")).then_refused("not_found")
    shop.when(sale(customer_id=id_of(Customer))).then_has(Pass, customer_id=id_of(Customer))


def test_a_pass_can_be_spent_to_nothing():
    given(SOLD).when(SpendMoney(amount=500)).then(
        SpendMade(pass_id=id_of(Pass), currency="USD", amount=500, balance=0),
        MoneySpent(record_id=id_of(Pass), spend_id=new_id(1), amount=500),
    ).then_has(Pass, balance=0)


def test_a_pass_cannot_be_overspent():
    given(SOLD).when(SpendMoney(amount=501)).then_refused("insufficient_balance", balance=500)


def test_a_spend_is_reversed_once():
    shop = given(SOLD).when(SpendMoney(amount=200)).when(SpendMoney(amount=50)).when(REVERSE)
    shop.then_has(Pass, balance=450).then_has(Reversal, amount=200, balance=450)
    shop.then_has(Spend, new_id(1), reversal_id=new_id(3))
    shop.when(REVERSE).then_refused("already_reversed", reversal_id=new_id(3))


def test_a_spend_is_not_reversed_onto_another_pass():
    shop = given(SOLD).when(SpendMoney(amount=200)).given(SOLD.replace(record_id=id_of("other")))
    shop.when(REVERSE, on=id_of("other")).then_refused("not_found")


def test_no_money_moves_on_a_frozen_pass():
    shop = given(SOLD).when(SpendMoney(amount=200)).when(freeze_pass).then(PassFrozen())
    shop.when(SpendMoney(amount=1)).then_refused("pass_frozen")
    shop.when(REVERSE).then_refused("pass_frozen")
    shop.when(unfreeze_pass).when(REVERSE).then_has(Pass, balance=500, frozen=False)


def test_freezing_or_unfreezing_twice_changes_nothing():
    given(SOLD, PassFrozen()).when(freeze_pass).then()
    given(SOLD).when(unfreeze_pass).then()


def test_outstanding_is_carried_from_day_to_day_in_each_currency():
    shop = given(SOLD).when(SpendMoney(amount=200))
    shop.at(datetime(2030, 1, 5, 23, 59, tzinfo=UTC)).when(REVERSE)
    shop.given(SOLD.replace(record_id=id_of("euros"), currency="EUR", amount=70))
    shop.then_reports(
        pass_money_analytics,
        MoneyDay(day=date(2030, 1, 1), currency="USD", sold=500, spent=200, outstanding=300),
        MoneyDay(day=date(2030, 1, 5), currency="EUR", sold=70, outstanding=70),
        MoneyDay(day=date(2030, 1, 5), currency="USD", reversed=200, outstanding=500),
    )


def test_sums_stay_exact_past_64_bits():
    large = [SOLD.replace(record_id=id_of(name), amount=2**63 - 1) for name in "abc"]
    total = 3 * (2**63 - 1)
    given(*large).then_reports(
        pass_money_analytics,
        MoneyDay(day=date(2030, 1, 1), currency="USD", sold=total, outstanding=total),
    )
