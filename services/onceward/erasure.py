"""Erasing a person from everything stored, in one transaction, with the chain kept whole."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import orjson
from pydantic.alias_generators import to_snake

from onceward.api.records import OneRecord
from onceward.approvals.domain import KIND as APPROVAL
from onceward.events import log
from onceward.events.catalog import Catalog
from onceward.events.entries import Entry
from onceward.events.kinds import Kind
from onceward.events.models import Erased, Event, Model, Record, Unchanged
from onceward.events.records import Ref
from onceward.events.refusals import Answer, NotFound, VersionMismatch
from onceward.jobs.erasure import erase_rows
from onceward.projections import receipts
from onceward.projections.past import transitions
from onceward.turns.ledger import Decision
from onceward.turns.procedures import Procedure, Step

ERASE_SCOPE = "data:erase"

_HOLDERS = """
    SELECT digest, kind, id, true FROM unique_values WHERE workspace = $1 AND digest = ANY ($2)
    UNION ALL
    SELECT digest, kind, id, false FROM former_values
    WHERE workspace = $1 AND digest = ANY ($2) AND NOT erased
"""
_APPROVALS = """
    SELECT id FROM states WHERE workspace = $1 AND kind = $2
      AND (state::jsonb ->> 'subjectId' = ANY ($3) OR id = ANY ($4))
"""
_HELD_CREATES = """
    SELECT id, a -> 'prepared' ->> 'command' FROM states, LATERAL (SELECT state::jsonb) AS j(a)
    WHERE workspace = $1 AND kind = $2 AND a ->> 'subjectId' = ''
      AND a ->> 'operation' = ANY ($3) AND a ->> 'prepared' IS NOT NULL
"""
_FORGET_FORMER = """
    DELETE FROM former_values WHERE workspace = $1 AND digest = ANY ($2) AND id = ANY ($3)
      AND NOT erased
"""


class Erasure(Model):
    id: str
    erased: bool = True
    records: list[str]
    """Every record that was erased with it: the same person's others, and their approvals."""
    entries: int
    """How many entries of the log lost their personal part."""


@dataclass
class _Past:
    """What the log holds of one record."""

    entries: list[Entry]
    """Those that still have something to erase."""
    existed: bool = False
    values: dict[bytes, str] = field(default_factory=dict)
    """All that its personal unique fields ever had, by digest. Rows of jobs are found by these."""
    held: set[bytes] = field(default_factory=set)
    """Those that were unique to it, which a phone beside an email is not."""
    identity: str = ""
    """The first that it last held. Records that share only another value are not one person."""
    passed_on: set[bytes] = field(default_factory=set)
    """Taken out of `values`, since somebody else holds them now."""


def procedures(catalog: Catalog) -> Iterator[Procedure]:
    for kind in catalog.kinds.values():
        if kind.path and kind.record.personal_fields:
            yield _procedure(kind)


def _procedure(kind: Kind) -> Procedure:
    async def decide(step: Step, command: OneRecord) -> Decision:
        if (versions := step.request.versions) is not None:
            ledger, caller = step.ledger, step.request.caller
            record = await step.turn.settle(
                lambda: ledger.context(caller).get(kind.record, command.id)
            )
            if record.version not in versions:
                raise VersionMismatch(version=record.version)
        return await _erase(step, (kind.name, command.id))

    return Procedure(
        decide,
        f"POST {kind.path}/{{id}}/erase",
        name=f"erase_{kind.name}",
        description=(
            f"Erase the personal data of this {kind.label}, deleted or not, from everything "
            f"stored. Other records of the same identity go too. This cannot be undone."
        ),
        answers=[Erasure],
        refusals=[VersionMismatch],
        scope=ERASE_SCOPE,
        feature=kind.domain,
        sensitive=True,
    )


async def _erase(step: Step, ref: Ref) -> Decision:
    runtime, connection, workspace = (
        step.turn.runtime,
        step.turn.connection,
        step.ledger.head.workspace,
    )
    pasts = await _person(step, ref)
    record_ids = [id_ for _, id_ in pasts]
    ran_under = [entry.approval for past in pasts.values() for entry in past.entries]
    creating = await _held_creates(step, runtime.catalog.kinds[ref[0]], pasts[ref].identity)
    for (id_,) in await connection.fetch(
        _APPROVALS, workspace, APPROVAL.name, record_ids, [*ran_under, *creating]
    ):
        pasts[APPROVAL.name, id_] = _Past(await _erasable(step, id_))

    events: list[Event] = [
        Erased(
            record_id=id_,
            kind=kind,
            positions=[entry.position for entry in past.entries],
            identities=[digest.hex() for digest in past.values if digest in past.held],
        )
        for (kind, id_), past in pasts.items()
        if past.entries
    ]
    entries = [entry for past in pasts.values() for entry in past.entries]
    values = [value for past in pasts.values() for value in past.values.values()]
    passed_on = [digest for past in pasts.values() for digest in past.passed_on]
    erasure = Erasure(
        id=ref[1], records=[event.record_id for event in events], entries=len(entries)
    )

    async def effect() -> None:
        await log.erase(connection, workspace, entries)
        await receipts.erase(connection, workspace, entries)
        await connection.execute(_FORGET_FORMER, workspace, passed_on, record_ids)
        await erase_rows(connection, runtime, workspace, record_ids, values)

    return Decision(
        events or [Unchanged(record_id=ref[1], kind=ref[0])],
        present=lambda _: Answer(200, erasure.to_json()),
        effect=effect,
    )


async def _person(step: Step, ref: Ref) -> dict[Ref, _Past]:
    """Return a record's past, and that of every record with which it last shared an identity."""
    connection, workspace = step.turn.connection, step.ledger.head.workspace
    pasts = {ref: await _past(step, ref)}
    if not pasts[ref].existed:
        raise NotFound(f"There is no such {step.turn.runtime.catalog.kinds[ref[0]].label}.")
    if identity := pasts[ref].identity:
        digests = [step.turn.runtime.unique_values.digest(workspace, identity)]
        for _, kind, id_, _ in await connection.fetch(_HOLDERS, workspace, digests):
            if (kind, id_) not in pasts:
                past = await _past(step, (kind, id_))
                if past.identity == identity:
                    pasts[kind, id_] = past
    # An email that the person once had may be somebody else's now.
    digests = [digest for past in pasts.values() for digest in past.values]
    for digest, kind, id_, holds in await connection.fetch(_HOLDERS, workspace, digests):
        if holds and (kind, id_) not in pasts:
            for past in pasts.values():
                if past.values.pop(digest, None) is not None:
                    past.passed_on.add(digest)
    return pasts


async def _past(step: Step, ref: Ref) -> _Past:
    runtime, workspace = step.turn.runtime, step.ledger.head.workspace
    past = _Past(await _erasable(step, ref[1]))
    async for change in transitions(step.turn.connection, runtime.catalog, workspace, *ref):
        past.existed = True
        if record := change.after:
            values, held = _personal_values(change.kind, record), change.kind.unique_values(record)
            for value in values:
                digest = runtime.unique_values.digest(workspace, value)
                past.values[digest] = value.partition(":")[2]
                if value in held:
                    past.held.add(digest)
            past.identity = next((value for value in values if value in held), "")
    return past


def _personal_values(kind: Kind, record: Record) -> list[str]:
    """Return what a record has in its personal unique fields, in the order they are declared."""
    return [
        kind.unique_value(name, value)
        for name in kind.unique
        if name in record.personal_fields and (value := getattr(record, name)) is not None
    ]


async def _held_creates(step: Step, kind: Kind, identity: str) -> list[str]:
    """Return the approvals that name no record, and whose arguments have this identity."""
    domain, workspace = step.turn.runtime.catalog.domains[kind.domain], step.ledger.head.workspace
    operations = [operation.name for operation in domain.operations]
    rows = await step.turn.connection.fetch(_HELD_CREATES, workspace, APPROVAL.name, operations)
    found = []
    for id_, command in rows:
        fields = {to_snake(name): value for name, value in orjson.loads(command).items()}
        if identity in {kind.unique_value(n, fields[n]) for n in kind.unique.keys() & fields}:
            found.append(id_)
    return found


async def _erasable(step: Step, record_id: str) -> list[Entry]:
    # An erasure's own entry holds nothing personal, and its key should go on replaying.
    clauses = (
        "WHERE workspace = $1 AND record_id = $2 AND salt <> '' AND type <> $3 ORDER BY position"
    )
    workspace = step.ledger.head.workspace
    return await log.select(step.turn.connection, clauses, workspace, record_id, Erased.event_type)
