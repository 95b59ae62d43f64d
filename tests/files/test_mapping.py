"""Which columns make which fields: for leads, and for a command with no declaration."""

import json
from datetime import date
from typing import Literal

import pytest

from onceward.files.problems import BadFile
from tests.files.support import Command, Reader


def one(read, cells, **options):
    """The fields of a one-row file with these cells, by header."""
    lines = (",".join(f'"{text}"' for text in line) for line in (cells, cells.values()))
    return read("\n".join(lines), **options)[0]


@pytest.mark.parametrize(
    ("cells", "first", "last"),
    [
        ({"Full name": "Mary Ann Lee"}, "Mary Ann", "Lee"),
        ({"Name": "Vega, Inés"}, "Inés", "Vega"),
        ({"Name": "Jan van der Berg"}, "Jan", "van der Berg"),
        ({"Name": "Tom Reed, Jr."}, "Tom", "Reed, Jr."),
        ({"Name": "Cher"}, "Cher", None),
        ({"Name": "Mary Ann", "Surname": "Lee"}, "Mary Ann", "Lee"),
        ({"Name": "Ann Lee", "First": "Ann"}, "Ann", "Lee"),
        ({"Company name": "Acme Lawns"}, None, None),
    ],
)
def test_a_full_name_fills_the_names_that_are_missing(read, cells, first, last):
    lead = one(read, cells | {"Email": "a@example.com"})
    assert (lead.get("firstName"), lead.get("lastName")) == (first, last)


@pytest.mark.parametrize(
    ("cells", "phone"),
    [
        ({"Mobile": "", "Home Phone": "406 555 0101", "Work Phone": "4065550102"}, "406 555 0101"),
        ({"Mobile": "4.41E+11", "Phone 2": "ask", "Phone 3": "4065550103"}, "4065550103"),
        ({"Phone": "555-0101", "Phone 2": "000-000-0000", "Mobile": "4065550103"}, "4065550103"),
        ({"Phone": "406-555-0101; 406-555-0102"}, "406-555-0101"),
        ({"Phone": "406-555-0101, ext. 2"}, "406-555-0101, ext. 2"),
        ({"Phone": "4065550100.0"}, "4065550100"),
        ({"Phone": "N/A"}, None),
        ({"Phone": "", "Fax": "4065550101", "Assistant's Phone": "4065550102"}, None),
        ({"Phone 1 - Label": "Work Fax", "Phone 1 - Value": "4065550101"}, None),
    ],
)
def test_the_phone_is_the_first_usable_one_and_never_a_fax(read, cells, phone):
    assert one(read, cells | {"Email": "a@example.com"}).get("phone") == phone


@pytest.mark.parametrize("rounded", ["4.41E+11", "4,41E+11", "4E+11"])
def test_a_phone_that_a_spreadsheet_rounded_fails_and_says_so(read, rounded):
    assert one(read, {"Tel": rounded}).startswith("Tel: a spreadsheet damaged")


def test_values_that_were_not_chosen_are_kept(read):
    assert read("Email,Email,,Note\nAnn <a@example.com>,b@example.com,x,\n") == [
        {"email": "a@example.com", "customFields": {"Email (2)": "b@example.com", "Column 3": "x"}}
    ]


@pytest.mark.parametrize(
    ("cells", "address"),
    [
        ({"Zip": "01002", "Address 2": "Unit 2", "Address 1": "4 Pine"}, "4 Pine, Unit 2, 01002"),
        ({"Mailing Address": "4 Pine", "City": "Butte", "State": "MT"}, "4 Pine, Butte, MT"),
        ({"Home Street": "4 Pine", "Work Street": "1 Main", "Work City": "Butte"}, "4 Pine"),
        ({"Home Street": "", "Work Street": "1 Main", "Work City": "Butte"}, "1 Main, Butte"),
        ({"IP Address": "192.0.2.1", "IP City": "Ashburn"}, None),
    ],
)
def test_an_address_is_joined_from_the_parts_of_one_place(read, cells, address):
    assert one(read, cells | {"Email": "a@example.com"}).get("address") == address


def test_a_list_gathers_its_columns_and_splits_at_the_strongest_separator(read):
    cells = {"Email": "a@example.com", "Service 1": "Trees, large; Edging", "Service 2": "Mowing"}
    assert one(read, cells)["servicesRequested"] == ["Trees, large", "Edging", "Mowing"]


def test_map_picks_joins_renames_sets_and_ignores(read):
    cells = {"Who": "Ann Lee", "Email": "old", "To, now": "a@example.com", "A": "4", "B": "Pine"}
    rules = ["email=to, now", "address=A,B", "fullName=Who", "ignore:email"]
    rules += ["services_requested:=Mowing, Edging", "customFields.Source:=Fair=1"]
    assert one(read, cells, map=rules) == {
        "firstName": "Ann",
        "lastName": "Lee",
        "email": "a@example.com",
        "address": "4, Pine",
        "servicesRequested": ["Mowing", "Edging"],
        "customFields": {"Source": "Fair=1"},
    }


@pytest.mark.parametrize(
    ("rule", "message"),
    [("emial=Email", "the fields are firstName"), ("phone=Tel", 'the columns are "Email"')],
)
def test_a_map_that_names_nothing_lists_what_there_is(read, rule, message):
    with pytest.raises(BadFile, match=message):
        read("Email\na@example.com\n", map=[rule])


def test_a_phone_is_usable_if_it_is_one_in_the_workspaces_region(read):
    file = "Phone,Mobile\n32123456,+1 406 555 0101\n"
    assert read(file, region="DK")[0]["phone"] == "32123456"
    assert read(file, region="US")[0]["phone"] == "+1 406 555 0101"


def test_a_crm_may_put_its_own_word_before_every_header(read):
    person = {"Person - Name": "Ivy Jo", "Person - Email - Work": "ivy@example.com"}
    person |= {"Person - Phone - Mobile": "4065550101", "Default Address Address1": "9 Oak"}
    person |= {"Default Address PO Box": "PO Box 7", "Default Address City": "Helena"}
    assert one(read, person) == {
        "firstName": "Ivy",
        "lastName": "Jo",
        "email": "ivy@example.com",
        "phone": "4065550101",
        "address": "9 Oak, PO Box 7, Helena",
    }


def test_a_users_own_row_and_outcome_are_not_taken_for_a_jobs(read):
    own = {"Row": "1", "Outcome": "Interested"}
    assert one(read, own | {"Email": "a@example.com"})["customFields"] == own


def test_vcards_are_not_taken_for_a_table(read):
    with pytest.raises(BadFile, match="vCards"):
        read("BEGIN:VCARD\nFN:Sam\nTEL;TYPE=CELL:4065550101\nEND:VCARD\n")


def test_an_update_needs_an_id_and_no_contact(read):
    assert read("ID,First name\n7,Ann\n", extra=["id"]) == [{"id": "7", "firstName": "Ann"}]
    with pytest.raises(BadFile, match="no column gives id"):
        read("First name\nAnn\n", extra=["id"])


class Size(Command):
    width: int


class Order(Command):
    amount: int
    weight: float | None = None
    gift_wrap: bool = False
    bins: list[int] | None = None
    limits: dict[str, float] | None = None
    size: Size | None = None
    speed: Literal["slow", "fast"] = "slow"
    due: date | None = None


@pytest.fixture
def orders(tmp_path):
    return Reader(tmp_path, Order, None)


def test_cells_become_what_a_strict_command_wants(orders):
    table = orders.table(
        "Key,AMOUNT,weight,Gift wrap,bins,limits.day,size.width,speed,due,Note\n"
        'k,5,1.5,Yes,"1, 2",3,4,FAST,2030-01-02,hi\n',
        extra=["key"],
    )
    (row,) = table.rows()
    assert row.fields.pop("key") == "k"
    assert Order.model_validate_json(json.dumps(row.fields)).model_dump() == {
        "amount": 5,
        "weight": 1.5,
        "gift_wrap": True,
        "bins": [1, 2],
        "limits": {"day": 3.0},
        "size": {"width": 4},
        "speed": "fast",
        "due": date(2030, 1, 2),
    }
    assert table.report()["ignored"] == ["Note"]


@pytest.mark.parametrize(
    ("text", "decimal", "amount"),
    [
        ("12.0", None, 12),
        ("1,234,567", None, 1_234_567),
        ("1\u00a0500", None, 1500),
        ("(20)", None, -20),
        ("\u221220", None, -20),
        ("1,500", "point", 1500),
        ("1.500", "comma", 1500),
    ],
)
def test_a_whole_number_is_read_as_people_write_it(orders, text, decimal, amount):
    assert one(orders, {"amount": text}, decimal=decimal) == {"amount": amount}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,500", "decimal=point"),
        ("1.000", "decimal=comma"),
        ("12.00", "whole number"),
        ("1.2E+11", "a spreadsheet rounded"),
        ("$5", "not a number"),
        ("9" * 5_000, "too large"),
    ],
    ids=range(6),
)
def test_an_amount_is_never_guessed_at(orders, text, message):
    assert message in one(orders, {"amount": text})


def test_a_point_is_not_trusted_where_semicolons_separate(orders):
    first, second = orders("amount;weight\n1;12,5\n1;1.234\n")
    assert first["weight"] == 12.5
    assert "decimal=comma" in second


def test_two_columns_for_one_field_must_agree(orders):
    assert orders("amount,Amount,amount\n5,,5\n5,,6\n") == [
        {"amount": 5},
        'amount (2): differs from "amount"; choose one with map',
    ]
