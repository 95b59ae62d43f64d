"""Declaring a read. Reads go straight to PostgreSQL, and never touch the queue."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, get_type_hints

from msgspec import Struct

from onceward.access.callers import Caller
from onceward.api.calls import Call, Download
from onceward.api.paging import Page
from onceward.events.models import Command, Model
from onceward.events.operations import Endpoint
from onceward.events.refusals import Refusal, Unprojected
from onceward.runtime import Runtime

if TYPE_CHECKING:
    from onceward.api.gateway import Gateway

Found: TypeAlias = Model | bytes | Page | Download
"""What a read gives. Bytes are JSON that is ready as it is."""


class Reading(Struct):
    """An admitted read."""

    runtime: Runtime
    caller: Caller
    call: Call
    gateway: "Gateway"

    def require_projections(self) -> None:
        """Refuse where emptied projections would pass for an absence of records."""
        if not self.caller.workspace.projected:
            raise Unprojected


class Query(Endpoint):
    """`read(reading, command)` is annotated with what it takes and gives."""

    def __init__(
        self,
        read: Callable[[Reading, Any], Awaitable[Found]],
        route: str,
        *,
        command: type[Command] | None = None,
        answers: Sequence[type[Model]] = (),
        refusals: Sequence[type[Refusal]] = (),
        scope: str = "",
        other_scope: str = "",
        feature: str = "",
        name: str = "",
        description: str = "",
        next_name: str = "nextCursor",
    ) -> None:
        hints = get_type_hints(read)
        gives = hints["return"]
        super().__init__(
            read,
            route,
            command or hints["command"],
            answers=answers or ([gives] if issubclass(gives, Model) else []),
            refusals=refusals,
            scope=scope,
            feature=feature,
            name=name,
            description=description,
        )
        self.read = read
        self.other_scope = other_scope
        self.next_name = next_name if gives is Page else ""
        """Set for a list: its data is an array of `answers`, with this member beside it."""
        self.downloads = gives is Download
