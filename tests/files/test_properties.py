"""What holds for any content: round trips are exact, formats agree, and nothing crashes."""

import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from onceward.files import writing
from onceward.files.problems import BadFile
from tests.files.support import SAMPLES, json_lines, workbook

seeded = settings(
    derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck)
)

AWKWARD = [*"=+-@'\",;|[]{}\t\r\n 0aé", "e\u0308", ":::", "p:", "N/A", "Total", "email", "\ufeff"]
texts = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=4).map("".join)
leads = st.fixed_dictionaries(
    {"phone": st.just("+14065550101")},
    optional={
        "firstName": texts,
        "lastName": texts,
        "email": st.sampled_from(["ann@example.com", "+a@example.com", "'=a@example.com"]),
        "address": texts,
        "servicesRequested": st.lists(texts, min_size=1, max_size=3),
        "customFields": st.dictionaries(
            st.sampled_from(["email", "id", "City"]) | texts, texts
        ).filter(bool),
    },
)
FIELDS = ["firstName", "lastName", "email", "phone", "address", "servicesRequested", "customFields"]
COLUMNS = ["id", *FIELDS, "version", "createdAt", "updatedAt"]
ADDED = {"id": "7", "version": 1, "createdAt": "2030-01-02T03:04:05Z", "updatedAt": None}


def exported_csv(records):
    return writing.csv_header(COLUMNS) + writing.csv_records(COLUMNS, records)


def results_of(rows):
    outcome = {"outcome": "failed", "code": "invalid_request", "message": "=no", "requestId": "r"}
    return [outcome | {"row": row.number, "cells": row.cells} for row in rows]


def results_csv(headers, results):
    return writing.results_csv_header(headers) + writing.results_csv(results)


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@seeded
@given(texts)
def test_the_guard_is_reversible_and_leaves_no_formula(text):
    assert writing.unguard(writing.guard(text)) == text
    assert not writing.guard(text).lstrip().startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize("export", [exported_csv, writing.json_lines])
@seeded
@given(st.lists(leads, min_size=1, max_size=3))
def test_an_export_imports_as_the_same_leads(read, export, originals):
    assert read(export([dict.fromkeys(FIELDS) | lead | ADDED for lead in originals])) == originals


@pytest.mark.parametrize("source", ["csv", "jsonl"])
@pytest.mark.parametrize("write", [results_csv, writing.results_json_lines])
@seeded
@given(st.lists(st.tuples(texts, texts, texts), min_size=1, max_size=3))
def test_results_import_as_the_file_that_they_came_from(read, source, write, rows):
    headers = ["id", "Name", "=message", "Phone"]
    rows = [(*row, "+14065550101") for row in rows]
    objects = [dict(zip(headers, row, strict=True)) for row in rows]
    table = read.table(as_csv([headers, *rows]) if source == "csv" else json_lines(*objects))
    before = list(table.rows())

    again = read.table(write(table.headers, results_of(before)))

    assert again.headers == headers
    assert [(row.cells, row.fields) for row in again.rows()] == [
        (row.cells, row.fields) for row in before
    ]


def test_results_that_were_corrected_and_saved_as_a_workbook_import(read):
    table = read.table("Name,Phone,Zip\n=Ann,4.41E+11,01002\n")
    text = results_csv(table.headers, results_of(table.rows())).decode("utf-8-sig")
    header, row = csv.reader(io.StringIO(text))
    assert row[4:] == ["'=no", "r", "'=Ann", "4.41E+11", "'01002"]
    row[7] = "'+441234567890"
    del header[4], row[4]

    assert read(workbook(results=[header, row])) == [
        {"firstName": "=Ann", "phone": "+441234567890", "address": "01002"}
    ]


@seeded
@given(
    st.lists(st.text('aé山,;|"\t\n ', max_size=5), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_every_format_gives_the_same_rows(read, notes, separator, quoting, encoding):
    rows = [["Note", "E-mail"], *([note, "a@example.com"] for note in notes)]
    objects = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    wanted = [
        {"email": "a@example.com"} | ({"customFields": {"Note": note}} if note else {})
        for note in map(str.strip, notes)
    ]
    assert read(as_csv(rows, delimiter=separator, quoting=quoting).encode(encoding)) == wanted
    assert read(json.dumps(objects, ensure_ascii=False).encode(encoding)) == wanted
    assert read(json_lines(*objects).encode(encoding)) == wanted
    assert read(workbook(leads=rows)) == wanted


INTACT = [
    *(path.read_bytes() for path in sorted(SAMPLES.glob("*.csv"))),
    json.dumps({"data": [{"email": "a@example.com", "address": {"city": "Butte"}}] * 2}).encode(),
    json_lines(*[{"email": "a@example.com", "customFields": {"a": "b"}}] * 3).encode(),
    workbook(leads=[["Email"], ["a@example.com"]]),
]
junk = st.binary(max_size=3) | st.sampled_from([b'"', b"\0", b"\n", b"[", b"{", b"\\ud800"])


@settings(seeded, max_examples=300)
@given(st.sampled_from(INTACT), st.lists(st.tuples(st.integers(0, 9_999), junk), max_size=3))
def test_a_damaged_file_gives_storable_rows_or_a_clear_refusal(read, intact, damage):
    content = bytearray(intact)
    for at, bytes_ in damage:
        content[at % len(content) : at % len(content) + 1] = bytes_
    with suppress(BadFile):
        table = read.table(bytes(content))
        rows = list(table.rows())
        assert all((row.fields is None) != (row.failure is None) for row in rows)
        assert [row.number for row in rows] == sorted({row.number for row in rows})
        stored = [table.report(), [(row.cells, str(row.failure)) for row in rows]]
        assert b"\\u0000" not in json.dumps(stored, ensure_ascii=False).encode()
