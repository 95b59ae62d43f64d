import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onceward import inputs
from onceward.events import limits
from onceward.events.models import Command, Model
from tests.service import key

BAD_BODIES = {
    b'{"email": "a@example.com"': "body",
    b"[]": "body",
    b"\xff\xfe\xfd": "body",
    b"email=a%40example.com": "body",
    b'{"email": 7}': "email",
    b'{"email": "not an address"}': "email",
    b'{"email": "a@example.com", "servicesRequested": "Mowing"}': "servicesRequested",
    b'{"email": "a@example.com", "customFields": {"size": 2}}': "customFields.size",
    b'{"email": "a@example.com", "nickname": "A"}': "nickname",
    b'{"email": "a@example.com", "firstName": "A", "first_name": "B"}': "firstName",
    rb'{"email": "a@example.com", "firstName": "A\u0000"}': "firstName",
    rb'{"email": "a@example.com", "customFields": {"\u0000": "x"}}': "customFields.\x00",
    rb'{"email": "a@example.com", "last_name": "\ud800"}': "lastName",
    rb'{"email": "a@example.com", "\udc00": 1}': r"\udc00",
    b'{"email": "a@example.com", "address": NaN}': "address",
    b'{"email": "a@example.com", "address": 1e999999}': "address",
    b'{"email": "a@example.com", "address": ' + b"9" * 5000 + b"}": "body",
    b'{"address": ' + b"[" * 40 + b"]" * 40 + b"}": "address" + ".0" * 31,
    b'{"address": ' + b"[" * 100_000 + b"]" * 100_000 + b"}": "body",
}


async def test_each_bad_body_is_refused_by_field_and_harms_no_request_beside_it(service, client):
    good = client.post("/leads", json={"email": "good@example.com"})
    bad = [client.post("/leads", content=body, headers=key("k")) for body in BAD_BODIES]
    made, *refused = await asyncio.gather(good, *bad)
    for response, field in zip(refused, BAD_BODIES.values(), strict=True):
        error = response.json()["error"]
        assert (response.status_code, error["code"]) == (400, "invalid_request")
        assert list(error["details"]["errors"]) == [field]
        assert error["requestId"] == response.headers["x-request-id"]
    assert made.status_code == 201
    assert len(await service.entries()) == 3
    assert await service.pool.fetchval("SELECT count(*) FROM receipts") == 0


async def test_a_body_is_taken_up_to_its_limit_and_no_further(client):
    async def in_chunks(body):
        for start in range(0, len(body), 50_000):
            yield body[start : start + 50_000]

    frame = b'{"email": "a@example.com", "address": "%b"}'
    largest = frame % (b"x" * (limits.BODY_BYTES - len(frame) + 2))
    for content in (largest + b" ", in_chunks(largest + b" ")):
        response = await client.post("/leads", content=content)
        assert (response.status_code, response.json()["error"]["code"]) == (
            413,
            "payload_too_large",
        )
    assert (await client.post("/leads", content=largest)).status_code == 201


async def test_many_of_the_largest_bodies_at_once_all_fit_through_nats(client):
    bodies = [{"email": f"{n}@example.com", "address": "x" * 260_000} for n in range(12)]
    responses = await asyncio.gather(*(client.post("/leads", json=body) for body in bodies))
    assert {response.status_code for response in responses} == {201}


@pytest.mark.parametrize(
    ("text", "status"), [("k" * 255, 201), ("é" * 255, 201), ("k" * 256, 400), ("", 400)]
)
async def test_a_key_is_1_to_255_characters(client, text, status):
    response = await client.post("/leads", json={"phone": "4065550100"}, headers=key(text.encode()))
    assert response.status_code == status


async def test_bad_text_in_a_url_is_refused(client):
    for path in (
        "/leads/%00",
        "/leads?email=%00",
        "/leads?cursor=%ff",
        "/keys?key=%00",
        "/leads?x=1",
    ):
        assert (await client.get(path)).status_code == 400, path
    assert (await client.delete("/leads/%00")).status_code == 400
    assert (await client.delete("/leads/%C3%A9'%20OR%201=1")).status_code == 404
    assert (await client.post("/leads?email=a@example.com")).status_code == 400


async def test_a_body_saved_with_a_byte_order_mark_is_read(client):
    body = '{"email": "a@example.com", "firstName": "Zoë"}'.encode("utf-8-sig")
    assert (await client.post("/leads", content=body)).json()["data"]["firstName"] == "Zoë"


class Line(Model):
    unit_price: float
    free_text: dict[str, str] = {}  # noqa: RUF012


class Nested(Command):
    order_lines: list[Line] = []  # noqa: RUF012
    lines_by_name: dict[str, Line | None] = {}  # noqa: RUF012


def text_of(body):
    return inputs.validate(Nested, inputs.canonical(Nested, inputs.parse(body.encode())))[1]


names = st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=6) | st.just("unit_price")


@given(st.dictionaries(names, names, max_size=4), st.integers(-999, 999), st.randoms())
def test_order_space_and_spelling_do_not_change_what_is_fingerprinted(free, price, random):
    shuffled = dict(random.sample(sorted(free.items()), len(free)))
    camel = {"unitPrice": price, "freeText": free}
    snake = {"free_text": shuffled, "unit_price": float(price)}
    one = json.dumps({"orderLines": [camel], "linesByName": {"a_b": camel}})
    other = json.dumps(
        {"lines_by_name": {"a_b": snake}, "order_lines": [snake]}, indent=2, ensure_ascii=False
    )
    assert text_of(one) == text_of(other)
    assert json.loads(text_of(one)) == json.loads(one)  # The keys of a map are the user's own.


async def test_a_key_that_is_not_utf_8_is_refused_by_name(client):
    lead, key = {"email": "a@example.com"}, {"Idempotency-Key": "clé".encode("latin-1")}
    error = (await client.post("/leads", json=lead, headers=key)).json()["error"]
    assert error["message"] == "Idempotency-Key: Should be 1 to 255 characters of UTF-8"
