"""JSON Lines and JSON."""

import json

import pytest

from onceward.files.limits import MAX_COLUMNS, MAX_ROW_CHARS
from onceward.files.problems import BadFile
from tests.files.support import Command, Reader, json_lines

ANN = {"email": "ann@example.com", "servicesRequested": ["a, b"], "customFields": {"phone": "1"}}
BO = {"phone": "+14065550101"}
ARRAY = json.dumps([ANN, BO], indent=2)

SHAPES = {
    "lines": json_lines(ANN, BO),
    "lines with commas": json_lines(ANN, BO).replace("\n", ",\r\n"),
    "an array": ARRAY,
    "an array in UTF-16": ARRAY.encode("utf-16"),
    "a pasted array": f"```json\n// leads\n{ARRAY[:-2]},\n]\n```",
    "indented objects": json.dumps(ANN, indent=2) + json.dumps(BO, indent=2),
    "an envelope": json.dumps({"name": "Spring", "leads": [ANN, BO], "nextCursor": None}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_objects_in_the_shape_of_the_api_pass_through_as(read, shape):
    assert read(SHAPES[shape]) == [ANN, BO]


def test_an_envelope_is_opened_though_its_rows_nest_their_fields(read):
    file = json.dumps({"results": [{"properties": {"email": "a@example.com"}}]})
    assert read(file, map=["email=properties.email"]) == [{"email": "a@example.com"}]


def test_loose_keys_are_mapped_like_columns(read):
    loose = {"Full Name": "Ann Lee", "Mobile": 4065550101, "VIP": True, "E-mail": None}
    assert read(json_lines(loose | {"address": {"city": "Butte", "street": "4 Pine"}})) == [
        {
            "firstName": "Ann",
            "lastName": "Lee",
            "phone": "4065550101",
            "address": "4 Pine, Butte",
            "customFields": {"VIP": "true"},
        }
    ]


def test_a_bad_line_fails_alone_under_its_line_number(read):
    rows = read.rows('{"email": \n\n' + json_lines(BO, [1], {"email": "\ud800"}, BO))
    assert [(row.number, row.fields) for row in rows] == [
        (1, None),
        (3, BO),
        (4, None),
        (5, None),
        (6, BO),
    ]
    assert rows[0].cells[0] == '{"email":'


def test_an_update_can_empty_a_field(read):
    update = {"id": "7", "phone": None, "servicesRequested": [], "customFields": {"Old": None}}
    assert read(json_lines(update), extra=["id"]) == [update]


def test_a_field_of_several_types_keeps_the_one_that_it_was_given(tmp_path):
    class Setting(Command):
        value: int | str

    settings = [{"value": 5}, {"value": "5"}]
    assert Reader(tmp_path, Setting, None)(json.dumps(settings)) == settings


def test_an_array_longer_than_the_buffer_is_read_whole(read):
    lead = BO | {"address": "x" * 9_973}
    assert read(json.dumps([lead] * 400)) == [lead] * 400


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARRAY[:-1], "line 14"),
        (ARRAY.replace('"+', "'+"), "line 12"),
        ("[]", "no rows"),
        ("[" * 100_000, "deeply nested"),
        (json.dumps([{"email": "x" * 3 * MAX_ROW_CHARS}]), "unfinished"),
        (json.dumps([{str(n): 1} for n in range(MAX_COLUMNS + 1)]), "different keys"),
        (json.dumps({"new": [ANN], "old": [BO]}), 'several lists of rows, "new", "old"'),
    ],
    ids=range(7),
)
def test_broken_json_is_refused_before_any_row_is_given(read, content, message):
    with pytest.raises(BadFile, match=message):
        read.table(content)
