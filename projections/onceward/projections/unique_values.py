"""Which record holds each unique value. Only keyed digests of the values are stored."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from onceward.events.keyring import Keyring
from onceward.events.records import Records, Ref
from onceward.events.sql import Statement, for_each

_SELECT = """
    SELECT place, kind, id
    FROM unnest($1::int[], $2::bytea[]) WITH ORDINALITY AS w(workspace, digest, place),
    LATERAL (
        SELECT kind, id FROM unique_values
        WHERE (workspace, digest) = (w.workspace, w.digest) LIMIT 1
    ) AS found
"""
_SELECT_ERASED = """
    SELECT place, kind, id
    FROM unnest($1::int[], $2::bytea[]) WITH ORDINALITY AS w(workspace, digest, place),
    LATERAL (
        SELECT kind, id FROM former_values
        WHERE (workspace, digest) = (w.workspace, w.digest) AND erased LIMIT 1
    ) AS found
"""
_INSERT = """
    INSERT INTO unique_values SELECT * FROM unnest($1::int[], $2::bytea[], $3::text[], $4::text[])
"""
_UPSERT = f"""{_INSERT}
    ON CONFLICT (workspace, digest) DO UPDATE SET kind = excluded.kind, id = excluded.id
"""
_DELETE = """
    DELETE FROM unique_values WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM unique_values WHERE (workspace, digest) = (w.workspace, w.digest))
        FROM unnest($1::int[], $2::bytea[]) AS w(workspace, digest)))
"""
_UPSERT_FORMER = """
    INSERT INTO former_values
    SELECT workspace, digest, kind, id, bool_or(erased)
    FROM unnest($1::int[], $2::bytea[], $3::text[], $4::text[], $5::boolean[])
        AS f(workspace, digest, kind, id, erased)
    GROUP BY workspace, digest, kind, id
    ON CONFLICT (workspace, digest, id) DO UPDATE
    SET erased = former_values.erased OR excluded.erased
"""


# A turn looks a value up, may ask whether it was erased, and then stores it.
@lru_cache(maxsize=2048)
def _digest(keyring: Keyring, workspace: int, value: str) -> bytes:
    return keyring.digest(f"unique/{workspace}", value)


class UniqueValues:
    _select = _SELECT

    def __init__(self, keyring: Keyring) -> None:
        self.digest = partial(_digest, keyring)

    def select(self, wanted: Sequence[tuple[int, str]]) -> Statement:
        return for_each(self._select, ((w, self.digest(w, value)) for w, value in wanted))

    def read(self, key: str, *holder: Any) -> Ref:
        return holder[0], holder[1]

    def store(self, changes: Mapping[int, Records]) -> list[Statement]:
        taken, passed_on, freed, former = [], [], [], []
        for workspace, records in changes.items():
            for value, holder in records.holders.items():
                if holder is None:
                    freed.append((workspace, self.digest(workspace, value)))
                elif records.stored_holders.get(value, holder) is None:  # Known to be free.
                    taken.append((workspace, self.digest(workspace, value), *holder))
                else:
                    passed_on.append((workspace, self.digest(workspace, value), *holder))
            for value, ref in records.former:
                former.append((workspace, self.digest(workspace, value), *ref, False))
            for digest, ref in records.erased:
                former.append((workspace, bytes.fromhex(digest), *ref, True))
        return [
            for_each(_INSERT, taken),
            for_each(_UPSERT, passed_on),
            for_each(_DELETE, freed),
            for_each(_UPSERT_FORMER, former),
        ]


class ErasedValues(UniqueValues):
    """Finds the erased record, if any, that once held a value."""

    _select = _SELECT_ERASED
