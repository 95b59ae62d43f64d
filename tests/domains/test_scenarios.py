"""The given, when, then helper must fail whenever the expectation or the domain is wrong."""

import itertools

import pytest
from pydantic import JsonValue, field_serializer

from onceward.domain import (
    Command,
    Domain,
    Event,
    Kind,
    Operation,
    Personal,
    Record,
    Scenarios,
    id_of,
)
from onceward.domains import leads, passes
from onceward.domains.leads import Lead, LeadCreated, LeadDeleted, WholeLead
from onceward.domains.passes import Pass, PassFrozen, PassSold, SpendMoney, freeze_pass

given = Scenarios(passes.domain, leads.domain)
SOLD = PassSold(pass_type_id="t", currency="USD", amount=500)
TOO_MUCH = SpendMoney(amount=501)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda s: s.when(freeze_pass).then(), "expected"),
        (lambda s: s.when(freeze_pass).then(PassFrozen(), PassFrozen()), "expected"),
        (lambda s: s.when(freeze_pass).then(SOLD), "expected"),
        (lambda s: s.when(freeze_pass).then(PassFrozen(record_id=id_of("x"))), "expected"),
        (lambda s: s.when(freeze_pass).then_refused("pass_frozen"), "expected the refusal"),
        (lambda s: s.when(TOO_MUCH).then(), "refused with insufficient_balance"),
        (lambda s: s.when(TOO_MUCH).when(freeze_pass), "refused with insufficient_balance"),
        (lambda s: s.when(TOO_MUCH).then_has(Pass, balance=500), "refused with"),
        (lambda s: s.when(TOO_MUCH).then_refused("pass_frozen"), "got insufficient_balance"),
        (lambda s: s.when(TOO_MUCH).then_refused("insufficient_balance", balance=1), "expected"),
        (lambda s: s.then_has(Pass, balance=1), "expected"),
        (lambda s: s.then_has(Pass, balanse=500), "expected"),
        (lambda s: s.then_has(Lead), "there is no such Lead"),
        (lambda s: s.then_reports(passes.pass_money_analytics), "expected"),
        (lambda s: s.when(WholeLead(email="a@example.com")), "name the rule too"),
        (lambda s: s.when(print), "no operation"),
    ],
)
def test_a_wrong_expectation_fails(wrong, message):
    with pytest.raises(AssertionError, match=message):
        wrong(given(SOLD))


def test_a_rule_is_named_where_its_command_serves_several():
    scenario = given().when(leads.create_lead, WholeLead(phone="020 7946 0018"), region="GB")
    scenario.then(LeadCreated(phone="+442079460018"))
    assert scenario.when(leads.delete_lead).then(LeadDeleted()).record(Lead) is None


class Noted(Event, type="note.made"):
    text: Personal[str] = ""
    price: float = 0

    @field_serializer("price")
    def _rounded(self, price):
        return round(price, 2)


class Note(Record):
    text: Personal[str] = ""
    heading: JsonValue = ""


class Write(Command):
    pass


def notes(make=lambda event: Note(), decide=Noted):
    def evolve(note: Note | None, event: Noted) -> Note:
        return make(event)

    def write(command: Write):
        """Write a note."""
        return [decide()]

    operations = [Operation(write, "POST /notes")]
    return Scenarios(Domain("notes", [Kind(Note, evolve, "/notes")], operations))


def test_an_event_that_reads_back_otherwise_fails():
    with pytest.raises(AssertionError, match=r"Noted\.price is stored as 1\.234"):
        notes()(Noted(price=1.234))


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
def test_a_record_that_reads_back_otherwise_fails():
    with pytest.raises(AssertionError, match=r"Note\.heading is stored as \(1, 2\)"):
        notes(lambda event: Note().replace(heading=(1, 2)))(Noted())


def test_personal_data_that_leaks_into_another_field_fails():
    with pytest.raises(AssertionError, match=r"Note\.heading changes .* after an erasure"):
        notes(lambda event: Note(heading=event.text[:3]))(Noted(text="Ada Lovelace"))


def test_a_rule_that_is_not_pure_fails():
    prices = itertools.count()
    with pytest.raises(AssertionError, match="write is not pure"):
        notes(decide=lambda: Noted(price=next(prices)))().when(Write())
