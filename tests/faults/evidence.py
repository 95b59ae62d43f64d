"""Reading the log with plain SQL and the documented recipe, and none of the service's code."""

import json
from collections import Counter, defaultdict
from datetime import UTC
from hashlib import sha256
from typing import NamedTuple

from tests.faults.history import SPENDS_PER_PASS

_ENTRIES = """
    SELECT e.* FROM entries e JOIN workspaces w ON w.id = e.workspace
    WHERE w.name = $1 ORDER BY position
"""
_HEAD = "SELECT position, hash FROM heads JOIN workspaces w ON w.id = workspace WHERE w.name = $1"
_BALANCES = """
    SELECT s.id, (state::json ->> 'balance')::bigint
    FROM states s JOIN workspaces w ON w.id = workspace WHERE w.name = $1 AND kind = 'pass'
"""


class Effect(NamedTuple):
    workspace: str
    record_id: str
    request_id: str = ""
    job: str = ""
    balance: int | None = None


class Evidence:
    """What really happened. `report(rule, detail)` is told of what is wrong in the log itself."""

    def __init__(self, report):
        self.entries = 0
        self.effects = defaultdict(list)
        """By the serial that shows in them."""
        self.ran = set()
        """Every request with an entry."""
        self.changed = set()
        """Every request with an entry other than its refusal."""
        self.balances = {}
        """What is left on each pass in the end."""
        self.money = defaultdict(Counter)
        self._report = report

    async def read(self, database, workspace):
        position, hash_, time, balances = 0, "0" * 64, None, {}
        async with database.transaction(isolation="repeatable_read"):
            async for entry in database.cursor(_ENTRIES, workspace, prefetch=2000):
                where = f"{workspace} at {entry['position']}"
                if entry["position"] != position + 1 or entry["time"] < (time or entry["time"]):
                    self._report("gap or disorder", where)
                if entry["hash"].hex() != _link(hash_, workspace, entry):
                    self._report("broken chain", where)
                position, hash_, time = entry["position"], entry["hash"].hex(), entry["time"]
                self._add(workspace, entry, balances)
            if tuple(await database.fetchrow(_HEAD, workspace)) != (position, bytes.fromhex(hash_)):
                self._report("broken chain", f"the head of {workspace}")
            if dict(await database.fetch(_BALANCES, workspace)) != balances:
                self._report("money", f"the balances of {workspace} are not those of its log")
        self.balances |= balances
        self.money[workspace]["outstanding"] = sum(balances.values())

    def _add(self, workspace, entry, balances):
        self.entries += 1
        record, request, balance = entry["record_id"], entry["request_id"], None
        if not entry["row"]:
            self.ran.add(request)
            if entry["type"] != "request.refused":
                self.changed.add(request)
        event = json.loads(entry["data"] or "{}") | json.loads(entry["personal"] or "{}")
        match entry["type"]:
            case "lead.created":
                serial = int(event["lastName"][1:])
            case "pass_type.set_up":
                serial = int(event["name"][1:])
            case "purchase.recorded":
                serial = event["amount"]
            case "pass.sold":
                serial = event["amount"] // SPENDS_PER_PASS
                balance = balances[record] = event["amount"]
                self.money[workspace]["sold"] += balance
            case "spend.made":
                serial = event["amount"]
                balance = balances[event["passId"]] = balances.get(event["passId"], 0) - serial
                self.money[workspace]["spent"] += serial
                if balance < 0:
                    self._report("money", f"the pass {event['passId']} is overspent")
            case _:
                return
        self.effects[serial].append(Effect(workspace, record, request, entry["job"], balance))


def _link(previous, workspace, entry):
    erasable = _digest(entry["salt"].hex(), entry["personal"], entry["note"])
    names = ("type", "version", "record_id", "request_id", "token", "operation", "job", "row")
    return _digest(
        *("onceward/1", previous, workspace, entry["position"], _time(entry["time"])),
        *(entry[name] for name in names),
        *(entry["approval"], entry["keys"].hex(), _time(entry["expires"]), erasable, entry["data"]),
    )


def _digest(*fields):
    parts = [str(field).encode() for field in fields]
    return sha256(b"".join([len(part).to_bytes(4) for part in parts] + parts)).hexdigest()


def _time(time):
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}Z" if time else ""
