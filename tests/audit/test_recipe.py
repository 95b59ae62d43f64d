"""The recipe in docs/audit.md is enough to verify a log, and its test vectors are right."""

import hashlib
import json
import re
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onceward.audit import exports
from onceward.audit.verifier import Broken
from onceward.events import chain
from onceward.events.entries import Entry
from tests.audit.logs import as_superuser, blank, export_of, write_leads

PAGE = (Path(__file__).parents[2] / "docs/audit.md").read_text()

# From here to the first test, nothing of Onceward is used.


def digest(*fields):
    parts = [str(field).encode() for field in fields]
    lengths = b"".join(len(part).to_bytes(4, "big") for part in parts)
    return hashlib.sha256(lengths + b"".join(parts)).hexdigest()


def hash_of(previous, workspace, entry):
    names = "position time type version recordId requestId token operation job row approval"
    fields = [({"row": 0} | entry).get(name, "") for name in f"{names} keys expires".split()]
    erasable = [entry.get(name, "") for name in ("salt", "personal", "note")]
    erased = entry.get("erasedDigest") or digest(*erasable)
    return digest("onceward/1", previous, workspace, *fields, erased, entry.get("data", ""))


def first_bad_position(export):
    head, *entries = map(json.loads, export.splitlines())
    previous, time, blanks, listed, required = "0" * 64, "", set(), set(), set()
    for position, entry in enumerate(entries, 1):
        previous = hash_of(previous, head["workspace"], entry)
        if (entry["position"], entry["hash"]) != (position, previous) or entry["time"] < time:
            return position
        if position == head["position"] and previous != head["hash"]:
            return position
        time = entry["time"]
        if "erasedDigest" in entry:
            if entry.keys() & {"salt", "personal", "note"}:
                return position
            blanks.add((position, entry["recordId"]))
        if entry["type"] == "record.erased":
            own = {(each, entry["recordId"]) for each in json.loads(entry["data"])["positions"]}
            listed |= own & blanks
            required |= own if position <= head["position"] else set()
    if len(entries) < head["position"]:
        return len(entries) + 1
    return min((blanks | required) - listed, default=[None])[0]


def ours(export):
    try:
        exports.verify([export])
    except Broken as broken:
        return broken.position
    return None


async def test_a_verifier_written_from_the_docs_agrees_with_ours(service, client):
    ada, _, _ = await write_leads(client)
    await client.post(f"/leads/{ada}/erase")
    await client.post("/leads", json={"email": "later@example.com"})
    whole = await export_of(client)
    await blank(service, 4)
    blanked = await export_of(client)
    await as_superuser(service, "UPDATE entries SET token = 'other' WHERE position = 2")
    lines = whole.splitlines(keepends=True)
    for export, position in [
        (whole, None),
        (blanked, 4),
        (await export_of(client), 2),
        (whole.replace(b"Cy", b"Di"), 6),
        (b"".join(lines[:-1]), 9),
        (b"".join(lines[:3] + lines[4:]), 3),
    ]:
        assert first_bad_position(export) == ours(export) == position


@given(st.lists(st.text(max_size=5), min_size=8, max_size=8), st.integers(0, 10**6))
def test_the_recipe_gives_our_hash_whatever_the_fields_hold(texts, row):
    names = ["type", "recordId", "operation", "job", "data", "personal", "note", "salt"]
    line = dict(zip(names, texts, strict=True), position=1, time="", version=1, hash="", row=row)
    entry = msgspec.convert(line, Entry)
    assert chain.link(chain.GENESIS, "acme", entry) == hash_of("0" * 64, "acme", line)


@pytest.mark.parametrize("verifier", [ours, first_bad_position])
def test_the_sample_export_in_the_docs_verifies(verifier):
    [export] = re.findall(r"```jsonl\n(.*?)```", PAGE, re.DOTALL)
    assert export.count("\n") == 5
    assert verifier(export.encode()) is None


def test_the_digests_in_the_docs_are_right():
    vectors = re.findall(r"^\| `(\[.*\])` \| `([0-9a-f]{64})` \|$", PAGE, re.MULTILINE)
    assert len(vectors) == 3
    for fields, expected in vectors:
        salt, personal, note = json.loads(fields)
        entry = Entry(1, "", "", 1, "", salt=salt, personal=personal, note=note)
        assert digest(salt, personal, note) == chain.erasable_digest(entry) == expected
