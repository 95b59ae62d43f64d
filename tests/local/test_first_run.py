"""A newcomer's first minutes. scripts/check-package also runs this against the built package."""

import json
import re
import signal

import httpx

from onceward.local.locks import is_locked


def send(machine, line):
    head, _, body = machine.shell(line).partition("\n\n")
    status, *headers = head.lower().splitlines()
    return int(status.split()[1]), dict(header.split(": ", 1) for header in headers), body


def test_the_printed_lines_make_a_lead_replay_it_and_trace_it_even_after_a_restart(machine):
    said = machine.up()
    curl, trace = (re.search(rf"^  (.*{word} .*)$", said, re.M)[1] for word in ("curl", "trace"))

    status, first, body = send(machine, curl)
    assert (status, json.loads(body)["data"]["email"]) == (201, "ada@example.com")
    assert "idempotent-replayed" not in first

    status, second, replayed = send(machine, curl)
    assert (status, replayed) == (201, body)
    assert second["original-request-id"] == first["x-request-id"]

    assert "create_lead" in machine.shell(trace.replace("REQUEST_ID", first["x-request-id"]))
    for page in ("docs", "console"):
        assert f"{machine.url}/{page}" in said
        answer = httpx.get(f"{machine.url}/{page}", follow_redirects=True, trust_env=False)
        assert answer.status_code == 200

    assert machine.stop(signal.SIGINT) == 0
    locks = list(machine.data.rglob("*.lock"))
    assert len(locks) == 5
    assert not any(map(is_locked, locks))

    assert machine.token not in machine.up()
    status, third, replayed = send(machine, curl)
    assert (status, replayed, third["idempotent-replayed"]) == (201, body, "true")
