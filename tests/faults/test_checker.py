"""Each of the checker's rules fails on a history, or a log, that breaks it."""

from types import SimpleNamespace

import asyncpg
import orjson
import pytest

from onceward.jobs.reading import SMALL_FILE_BYTES
from tests.faults import checker, nemesis, requests
from tests.faults.evidence import Effect, Evidence
from tests.faults.history import Attempt, Verdict, Write
from tests.service import key

DONE = Attempt(Verdict.DONE, request_id="a", answer="bytes", record_id="lead")
REPLAY = Attempt(Verdict.DONE, request_id="b", replay_of="a", answer="bytes", record_id="lead")
MADE = Effect("north", "lead", "a")


def told(verdict, request_id="a"):
    return Attempt(verdict, request_id=request_id)


def broken(attempts, effects, key="", kind="lead", balance=0):
    evidence = Evidence(None)
    evidence.balances["pass"] = balance
    evidence.effects[1] = effects
    evidence.ran = evidence.changed = {effect.request_id for effect in effects}
    write = Write(1, "north", kind, key=key, about="pass", attempts=attempts)
    return {rule for rule, _ in checker.check([write], evidence)}


@pytest.mark.parametrize(
    ("attempts", "effects", "key"),
    [
        ([DONE, REPLAY], [MADE], "k"),
        ([told(Verdict.NO_ANSWER, ""), REPLAY], [MADE], "k"),
        ([told(Verdict.NOT_RUN, "z"), DONE], [MADE], ""),
        ([told(Verdict.UNKNOWN)], [MADE], ""),
        ([told(Verdict.UNKNOWN)], [], ""),
    ],
)
def test_a_history_that_keeps_the_promises_passes(attempts, effects, key):
    assert broken(attempts, effects, key) == set()


@pytest.mark.parametrize(
    ("rule", "attempts", "effects"),
    [
        ("lost", [DONE], []),
        ("doubled", [told(Verdict.NO_ANSWER, "")], [MADE, MADE]),
        ("refused, yet there", [told(Verdict.REFUSED)], [MADE]),
        ("said not to have run, yet ran", [told(Verdict.NOT_RUN)], [MADE]),
        ("said not to have run, yet ran", [told(Verdict.IN_FLIGHT), REPLAY], [MADE]),
        ("answer unlike the log", [DONE], [MADE._replace(record_id="other")]),
        ("two answers to one key", [DONE, told(Verdict.DONE, "b")], [MADE]),
        ("never answered", [told(Verdict.UNKNOWN)], []),
        ("wrong answer", [told(Verdict.WRONG, "z"), DONE], [MADE]),
        ("hung", [told(Verdict.HUNG, ""), DONE], [MADE]),
    ],
)
def test_a_history_that_breaks_a_rule_fails_by_it(rule, attempts, effects):
    assert rule in broken(attempts, effects, "k")


def test_a_job_with_a_missing_row_fails():
    assert broken([DONE], [MADE], "k", "job") == {"a job's row not there once"}


@pytest.mark.parametrize(
    ("status", "code"), [(500, b"internal_error"), (503, b"service_unavailable")]
)
def test_a_bug_and_a_503_that_gives_no_outcome_are_wrong_answers(status, code):
    response = status, {}, b'{"error": {"code": "%b"}}' % code
    assert requests.decode(Write(1, "north", "lead"), False, response).verdict is Verdict.WRONG


@pytest.mark.parametrize(
    ("attempts", "effects"), [([DONE], [MADE]), ([told(Verdict.NO_ANSWER, "")], [MADE])]
)
def test_a_repeated_lead_that_is_let_in_fails(attempts, effects):
    assert broken(attempts, effects, kind="repeated lead") == {"a repeated lead was let in"}


def test_a_spend_may_be_refused_only_if_it_is_more_than_its_pass_has_left():
    refused = [told(Verdict.REFUSED)]
    assert broken(refused, [], "k", "spend", balance=0) == set()
    assert broken(refused, [], "k", "spend", balance=1) == {
        "a spend was refused that its pass covers"
    }


@pytest.mark.parametrize(
    ("kind", "agent", "status", "answer"),
    [
        ("lead", False, 201, {"data": {"id": "lead"}}),
        ("job", False, 202, {"data": {"id": "job"}}),
        ("repeated lead", False, 409, {"error": {"code": "already_exists"}}),
        ("spend", False, 422, {"error": {"code": "insufficient_balance"}}),
        ("spend", True, 409, {"code": "INSUFFICIENT_BALANCE"}),
        ("lead", False, 409, {"error": {"code": "idempotency_key_in_use"}}),
        ("lead", True, 503, {"code": "SERVICE_UNAVAILABLE", "details": {"outcome": "unknown"}}),
    ],
)
def test_a_body_is_right_under_one_status_only(kind, agent, status, answer):
    def is_right(status):
        response = status, {}, orjson.dumps(answer)
        attempt = requests.decode(Write(1, "north", kind, agent), False, response)
        return attempt.verdict is not Verdict.WRONG

    assert list(filter(is_right, (200, 201, 202, 409, 422, 500, 503))) == [status]


@pytest.mark.parametrize(
    ("message", "rules"), [("No.", set()), ("No!", {"two answers to one key"})]
)
def test_a_stored_refusal_may_differ_only_in_its_request_id(message, rules):
    def refusal(id_, message, replay_of=b""):
        error = {"code": "already_exists", "message": message, "requestId": id_}
        headers = {b"x-request-id": id_.encode(), b"original-request-id": replay_of}
        response = 409, headers, orjson.dumps({"error": error})
        return requests.decode(Write(1, "north", "repeated lead"), False, response)

    attempts = [refusal("01", "No."), refusal("02", message, replay_of=b"01")]
    assert broken(attempts, [], "k", "repeated lead") == rules


async def test_a_process_that_ends_badly_on_sigterm_breaks_the_run_off():
    old = SimpleNamespace(returncode=-9)
    node = SimpleNamespace(name="worker", log="worker.log", process=old, start=lambda: None)
    with pytest.raises(RuntimeError, match="answered SIGTERM with -9"):
        await nemesis.restart_gently(None, node, None)


def test_only_a_large_job_is_read_by_a_child_process():
    small, large = (
        requests.encode(Write(1, "north", "job", large=large), "", False)[-1]
        for large in (False, True)
    )
    assert len(small) <= SMALL_FILE_BYTES < len(large)


@pytest.mark.parametrize(
    ("damage", "rules"),
    [
        ("SELECT", set()),
        ("DELETE FROM entries WHERE position = 2", {"gap or disorder", "broken chain"}),
        ("UPDATE entries SET token = '' WHERE position = 3", {"broken chain"}),
        ("""UPDATE states SET state = '{"balance": 1}' WHERE kind = 'pass'""", {"money"}),
    ],
)
async def test_damage_to_the_store_is_found(client, database_url, damage, rules):
    made = await client.post("/pass-types", json={"name": "n1", "currency": "USD"})
    sale = {"passTypeId": made.json()["data"]["id"], "amount": 24}
    await client.post("/passes", json=sale, headers=key("7b0e2f4c-5d1a-4c3e-9f6b-2a8d1e0c7f55"))
    found = set()
    database = await asyncpg.connect(database_url)
    try:
        await database.execute(f"SET session_replication_role = replica; {damage}")
        await Evidence(lambda rule, _: found.add(rule)).read(database, "acme")
    finally:
        await database.close()
    assert found == rules
