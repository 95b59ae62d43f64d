"""Each wrong declaration is one small edit to a right one, and is told what to change."""

import sys
from types import ModuleType

import pytest

from onceward.domain import DeclarationError
from onceward.registry import Registry

RIGHT = '''
import socket, uuid
from datetime import date, datetime
from typing import Any
from pydantic import Field, JsonValue, SecretStr, computed_field
from onceward.domain import *

class Line(Command):
    text: str
class Who(Model):
    name: Personal[str] = ""
class Loose(Model):
    text: str

class Opened(Event, type="case.opened"):
    topic: str
    owner: Personal[str | None] = None  # event
class Stray(Event, type="case.strayed"):
    topic: str
class Case(Record):
    code: str | None = None
    owner: Personal[str | None] = None  # record
    extra: dict[str, JsonValue] | list[Line] | int | date = 0
class Other(Record):
    pass
class Open(Command):
    lines: list[Line]
class Busy(Refusal, status=409):
    pass
class Tally(Model):
    cases: int

def evolve(case: Case | None, event: Opened) -> Case: ...
def evolve_other(other: Other, event: Opened) -> Other: ...
def open_case(command: Open, context: Context):
    """Open a case."""
def tally(row: Tally | None, event: Opened, time) -> Tally:
    """Count cases."""

domain = Domain(
    "desk",
    kinds=[Kind(Case, evolve, "/cases", unique=["code"])],
    operations=[Operation(open_case, "POST /cases", refusals=[Busy])],
    reports=[Report(tally, "/tally", by="topic")],
)
'''

FIELD = "code: str | None = None"
COMMAND = "lines: list[Line]"
OPTION = "refusals=[Busy]"
TAKES = "command: Open, context"
EVENT_OWNER = "owner: Personal[str | None] = None  # event"
RECORD_OWNER = "owner: Personal[str | None] = None  # record"
COMPUTED = "\n    @computed_field\n    def initial(self) -> str: ..."

WRONG = [
    ('"desk"', '"Help Desk"', "needs a name in lower case"),
    ('"desk"', '"leads"', "the domain 'leads' is declared 2 times"),
    # Events
    (', type="case.opened"', "", "Opened needs a stable type"),
    ('"case.opened"', '"request.opened"', "Opened needs a stable type"),
    ('"case.opened"', '"lead.created"', "the event type 'lead.created' is declared 2 times"),
    ('"case.opened"', '"case.opened", version=2', "give it an `upgrade` classmethod"),
    ('"case.opened"', '"case.opened", version=0', "count versions 1, 2, 3"),
    (EVENT_OWNER, "record_id: str", "Opened.record_id is there on every event"),
    # Kinds
    ('"/cases", unique', '"cases", unique', "write one like '/orders'"),
    ("/cases", "/leads", "the route 'GET /leads' is declared 2 times"),
    ("Case", "Lead", "the record 'lead' is declared 2 times"),
    (FIELD, f"{FIELD}\n    version: int", "Case.version is set by Onceward"),
    ('["code"]', '["kode"]', "Case has no field 'kode' to be unique by"),
    ("code", "limit", "Case.limit would clash with its list's paging"),
    (FIELD, 'code: Personal[str] = ""', "Case.code is unique and Personal"),
    ("None, event: Opened) -> Case", "None, event) -> Case", "must name the events it takes"),
    ("evolve(case: Case | None, event", "evolve(event", "take (record, event)"),
    ("def evolve(", "async def evolve(", "evolve is async"),
    ("Kind(Case, evolve,", "Kind(Case, evolve_other,", "evolve_other is about Other"),
    ("kinds=[", "kinds=[Kind(Other, evolve_other), ", "Opened is taken by 2 evolve functions"),
    # Erasure
    (EVENT_OWNER, "owner: Personal[str]", "give it the default to have once erased"),
    (EVENT_OWNER, "owner: str", "owner is Personal in only one of Case and Opened"),
    (RECORD_OWNER, "", "Opened has Personal fields and Case has none"),
    (FIELD, "code: Personal[str] | None = None", "Case.code has Personal inside its type"),
    (FIELD, "code: list[Who]", "Who.name is Personal inside another model"),
    (EVENT_OWNER, EVENT_OWNER + COMPUTED, "Opened.initial is computed"),
    # Round trips
    (FIELD, "code: set[str]", "use a sorted list"),
    (FIELD, "code: bytes | None", "in hex or base64"),
    (FIELD, "code: dict[str, Any]", "name one, or pydantic.JsonValue"),
    (FIELD, "code: list", "name one, or pydantic.JsonValue"),
    (FIELD, "code: SecretStr", "stored as asterisks"),
    (FIELD, "code: str | date", "JSON spells its types alike"),
    (FIELD, "code: socket.socket", "Case has a field that JSON cannot hold"),
    (FIELD, "code: str = Field(exclude=True)", "remove exclude=True"),
    (FIELD, 'code: str = Field(serialization_alias="c")', "give it a single alias"),
    (FIELD, "code: uuid.UUID = Field(default_factory=uuid.uuid4)", "has a default that changes"),
    (FIELD, "code: date = Field(default_factory=date.today)", "has a default that changes"),
    (FIELD, f"{FIELD}\n    _seen: int = 0", "Case._seen is private"),
    (EVENT_OWNER, "tags: frozenset[str]", "Opened.tags cannot be stored"),
    # Operations
    ("open_case", "OpenCase", "use one such as place_order"),
    ("open_case", "get_case", "the operation 'get_case' is declared 2 times"),
    ("def open_case", "async def open_case", "open_case is async"),
    ('"""Open a case."""', "pass", "open_case needs a docstring"),
    ('"""Open a case."""', '"""Open."""\n    yield', "return them in a list"),
    (TAKES, "command, context", "annotate it with one of your Record or Command classes"),
    (TAKES, f"a: Case, b: Case, {TAKES}", "takes several records"),
    (TAKES, f"line: Line, {TAKES}", "takes several commands"),
    (TAKES, f"case: Case, {TAKES}", "put {id} in its route"),
    ('"POST /cases"', '"/cases"', "write one like 'POST /orders/{id}/cancel'"),
    ('"POST /cases"', '"GET /cases"', "open_case writes"),
    ('"POST /cases"', '"POST /open"', "pass answers=[YourRecord]"),
    ('"POST /cases"', '"POST /cases/{topic}"', "has {topic} in its route"),
    (OPTION, "answers=[Other]", "declare a Kind for it"),
    (OPTION, 'scope="write all"', "write one like 'orders:write'"),
    (OPTION, 'permanent_key="reference"', "name a field of its command, or pass True"),
    (OPTION, 'window=Window("opened", 0)', "give it a size of at least 1"),
    (OPTION, 'window=Window("token-writes", 5)', "the window 'token-writes' is declared 2 times"),
    (OPTION, 'window=Window("leads-created", 5)', "the window 'leads-created' is declared 2"),
    (OPTION, "refusals=[ValueError]", "list classes derived from Refusal"),
    ("status=409", "status=200", "Busy has the status 200"),
    (COMMAND, "request_key: str", "Open.request_key clashes with an argument of its MCP tool"),
    (COMMAND, "idempotency_key: str", "Open.idempotency_key clashes"),
    (COMMAND, "if_match: str", "Open.if_match clashes"),
    (COMMAND, "lines: list[Loose]", "Loose is part of Open, and would drop a misspelt field"),
    (
        (COMMAND, TAKES, '"POST /cases"'),
        ("id: str", f"case: Case, {TAKES}", '"POST /cases/{id}"'),
        "Open.id clashes",
    ),
    ((COMMAND, OPTION), ('ref: str = ""', 'permanent_key="ref"'), "default it to None"),
    # Reports
    ('"/tally"', '"GET /tally"', "write one like '/analytics/sales'"),
    ('"""Count cases."""', "pass", "tally needs a docstring"),
    (" -> Tally", "", "must name the rows it makes"),
    ("Opened, time", "Opened", "take (row, event, time)"),
    ("Opened, time", "Stray, time", "takes Stray, which is never logged"),
    ('by="topic"', 'by="subject"', "give Opened that field"),
    ('by="topic"', 'by="owner"', "group by an id"),
    ("topic", "cursor", "a parameter of its route already"),
    ("cases: int", "cases: Personal[int] = 0", "which no report may hold"),
    ("cases: int", "cases: set[str]", "Tally.cases cannot be stored"),
]


@pytest.fixture
def load(monkeypatch):
    def load(source):
        monkeypatch.setitem(sys.modules, "desk", module := ModuleType("desk"))
        exec(source, vars(module))
        return Registry([module.domain])

    return load


def test_the_right_declaration_starts(load):
    assert {"open_case", "get_case", "list_cases", "get_tally"} <= load(RIGHT).endpoints.keys()


@pytest.mark.parametrize(("old", "new", "advice"), WRONG, ids=[row[2] for row in WRONG])
def test_a_wrong_declaration_says_what_to_change(load, old, new, advice):
    source = RIGHT
    for before, after in [(old, new)] if isinstance(old, str) else zip(old, new, strict=True):
        source = source.replace(before, after)
    with pytest.raises(DeclarationError) as raised:
        load(source)
    assert advice in str(raised.value)
