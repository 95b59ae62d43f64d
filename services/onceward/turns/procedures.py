"""Declaring one of Onceward's own writes whose decision has to read with SQL."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_type_hints

from onceward.events.models import Model
from onceward.events.operations import Write
from onceward.events.refusals import Refusal
from onceward.frames import Request
from onceward.projections.receipts import Receipt
from onceward.turns.ledger import Decision, Ledger
from onceward.turns.turn import Turn


@dataclass(frozen=True)
class Step:
    """A request that has its workspace's head, its ticket, and a turn to itself."""

    turn: Turn
    ledger: Ledger
    request: Request


class Procedure(Write):
    """`decide(step, command)` changes nothing itself: any SQL that writes goes in the `effect`.

    From its decision on, it takes the same path as a domain's operation.
    """

    def __init__(
        self,
        decide: Callable[[Step, Any], Awaitable[Decision | Receipt]],
        route: str,
        *,
        answers: Sequence[type[Model]],
        refusals: Sequence[type[Refusal]] = (),
        statuses: Sequence[int] = (200,),
        scope: str = "",
        feature: str = "",
        name: str = "",
        description: str = "",
        sensitive: bool = False,
        sometimes_sensitive: bool = False,
        needs_approval_only: bool = False,
        takes_query: bool = False,
        takes_file: bool = False,
    ) -> None:
        super().__init__(
            decide,
            route,
            get_type_hints(decide)["command"],
            answers=answers,
            refusals=refusals,
            scope=scope,
            feature=feature,
            name=name,
            description=description,
        )
        self.decide = decide
        self.statuses = statuses
        self.sensitive = sensitive
        self.sometimes_sensitive = sometimes_sensitive
        self.needs_approval_only = needs_approval_only
        self.takes_query = takes_query or takes_file
        self.takes_file = takes_file


async def decide_alone(step: Step) -> Decision | Receipt:
    """Decide a request of either sort within a turn of its own."""
    request, runtime = step.request, step.turn.runtime
    write = runtime.registry.writes[request.operation]
    command = write.command.model_validate_json(request.command)
    if isinstance(write, Procedure):
        return await write.decide(step, command)
    operation = runtime.catalog.operations[request.operation]
    return await step.turn.settle(
        lambda: step.ledger.decide(
            operation, request.caller, command, request.record_id, request.versions
        )
    )
