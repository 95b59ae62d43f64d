"""Each record's current state, kept as the JSON that answers carry."""

from collections.abc import Mapping, Sequence

from onceward.events import limits
from onceward.events.catalog import Catalog
from onceward.events.models import Record
from onceward.events.records import Records, Ref
from onceward.events.sql import Database, Statement, for_each

# LIMIT keeps the lateral join from being flattened, so each key is one probe of the whole index.
_SELECT = """
    SELECT place, state
    FROM unnest($1::int[], $2::text[], $3::text[]) WITH ORDINALITY AS w(workspace, kind, id, place),
    LATERAL (
        SELECT state FROM states WHERE (workspace, kind, id) = (w.workspace, w.kind, w.id) LIMIT 1
    ) AS found
"""
_INSERT = "INSERT INTO states SELECT * FROM unnest($1::int[], $2::text[], $3::text[], $4::text[])"
_UPSERT = f"{_INSERT} ON CONFLICT (workspace, kind, id) DO UPDATE SET state = excluded.state"
_DELETE = """
    DELETE FROM states WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM states WHERE (workspace, kind, id) = (w.workspace, w.kind, w.id))
        FROM unnest($1::int[], $2::text[], $3::text[]) AS w(workspace, kind, id)))
"""
_PAGE = f"""
    SELECT id, CASE WHEN bytes - octet_length(state) < {limits.PAGE_BYTES} THEN state END
    FROM (
        SELECT id, state, sum(octet_length(state)) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING)
        FROM states WHERE workspace = $1 AND kind = $2 AND id > $3 ORDER BY id LIMIT $4
    ) AS page(id, state, bytes)
"""


class States:
    def __init__(self, catalog: Catalog) -> None:
        self._kinds = catalog.kinds

    def select(self, wanted: Sequence[tuple[int, Ref]]) -> Statement:
        return for_each(_SELECT, ((workspace, *ref) for workspace, ref in wanted))

    def read(self, key: Ref, state: str) -> Record:
        return self._kinds[key[0]].record.model_validate_json(state)

    def store(self, changes: Mapping[int, Records]) -> list[Statement]:
        made, changed, removed = [], [], []
        for workspace, records in changes.items():
            for ref, record in records.changed.items():
                if record is None:
                    removed.append((workspace, *ref))
                elif records.stored.get(ref) is None:
                    made.append((workspace, *ref, records.states[ref].decode()))
                else:
                    changed.append((workspace, *ref, records.states[ref].decode()))
        return [for_each(_INSERT, made), for_each(_UPSERT, changed), for_each(_DELETE, removed)]


async def page(
    database: Database, workspace: int, kind: str, after: str, limit: int
) -> tuple[list[str], str | None]:
    """Return states in order of creation, and the id to go on after if there are more."""
    rows = await database.fetch(_PAGE, workspace, kind, after, limit + 1)
    states = [state for _, state in rows[:limit] if state is not None]
    return states, rows[len(states) - 1][0] if len(states) < len(rows) else None
