"""All that a rule may know of the world beyond its command."""

from collections.abc import Container, Sequence
from datetime import datetime
from typing import cast

from onceward.events import ids
from onceward.events.kinds import R
from onceward.events.models import Event, Record
from onceward.events.records import Records
from onceward.events.refusals import NotFound


class Context:
    """Passed to `decide`, which may run more than once for a command and so must stay pure."""

    __slots__ = ("_records", "_scopes", "in_job", "new_ids", "now", "region", "scopes_used")

    def __init__(
        self,
        records: Records,
        now: datetime,
        region: str,
        scopes: Container[str],
        in_job: bool = False,
    ) -> None:
        self._records = records
        self._scopes = scopes
        self.now = now
        self.region = region
        self.in_job = in_job
        self.new_ids: list[str] = []
        self.scopes_used: list[str] = []

    def new_id(self) -> str:
        self.new_ids.append(id_ := ids.new_id())
        return id_

    def get(self, record: type[R], id_: str) -> R:
        """Return a record of this workspace, or refuse the command with `not_found`."""
        kind = self._records.catalog.kind_of_record[record]
        found = self._records.get((kind.name, id_)) if ids.ID.fullmatch(id_) else None
        if found is None:
            raise NotFound(f"There is no such {kind.label}.")
        return cast(R, found)

    def find(self, record: type[R], **unique: object) -> R | None:
        """Return the record that holds a unique value: `context.find(Item, sku="A-1")`."""
        kind = self._records.catalog.kind_of_record[record]
        [(field, value)] = unique.items()
        holder = self._records.holder(kind.unique_value(field, value))
        if holder is None or holder[0] != kind.name:
            return None
        return cast(R | None, self._records.get(holder))

    def may(self, scope: str) -> bool:
        """Say whether the token has a further scope. If so, a replay will need it too."""
        if allowed := scope in self._scopes:
            self.scopes_used.append(scope)
        return allowed

    def address(self, events: Sequence[Event], record: Record | None) -> list[Event]:
        """Point each event that names no record at `record`, or at a new one of its kind."""
        kinds = self._records.catalog.kind_of_event
        targets = {type(record): record.id} if record else {}
        addressed = []
        for event in events:
            if type(event) not in kinds:
                raise TypeError(f"no evolve function takes {type(event).__name__}: add it to one")
            if not event.record_id and (kind := kinds[type(event)]):
                if kind.record not in targets:
                    targets[kind.record] = self.new_id()
                event = event.model_copy(update={"record_id": targets[kind.record]})
            elif not ids.ID.fullmatch(event.record_id):
                raise TypeError("a record_id comes from a record or from context.new_id()")
            addressed.append(event)
        return addressed
