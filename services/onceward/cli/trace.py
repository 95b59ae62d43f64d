"""`onceward trace`: what became of a request."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from onceward.cli.output import Json, plain, show
from onceward.cli.remote import connect
from onceward.errors import Problem

if TYPE_CHECKING:
    from onceward.runtime import Runtime

app = typer.Typer()


@app.command()
def trace(
    request_id: Annotated[
        str, typer.Argument(metavar="ID", help="An answer's x-request-id, or an error's requestId.")
    ],
    as_json: Json = False,
) -> None:
    """Show what became of a request.

    With the server's settings or the instance, it finds any request, a 401 included. With only a
    token, it finds that token's own, or with audit:read those of its workspace.
    """
    from onceward.events import ids
    from onceward.local.instance import environment

    if not ids.ID.fullmatch(id_ := request_id.strip().lower()):
        raise Problem(f"{plain(id_)} is not a request id; copy the x-request-id of an answer")
    if {"ONCEWARD_DATABASE_URL", "ONCEWARD_SECRET_KEY"} <= environment().keys():
        from onceward import process

        found = process.run(lambda runtime: _in_any_workspace(runtime, id_))
    else:
        with connect() as client:
            found = client.get_request(id_).reply.data
    show(found, as_json)


async def _in_any_workspace(runtime: "Runtime", id_: str) -> dict[str, Any]:
    import asyncio

    from onceward.api.introspection import trace_of
    from onceward.api.tracer import FLUSH_SECONDS

    found = await trace_of(runtime, id_, None)
    if not (found and found.stages):
        await asyncio.sleep(2 * FLUSH_SECONDS)  # An ingress may still hold it.
        found = await trace_of(runtime, id_, None)
    if not found:
        raise Problem(
            f"there is no trace of {id_}; a request that wrote nothing is kept for "
            f"{runtime.settings.trace_days:g} days"
        )
    return found.model_dump(mode="json")
