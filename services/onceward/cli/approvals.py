"""`onceward approvals`: seeing, deciding and running the writes that are held."""

from enum import StrEnum
from itertools import islice
from typing import Annotated

import typer

from onceward.cli.output import Json, show, show_all
from onceward.cli.remote import LISTED, Limit, connect, note

app = typer.Typer()
approvals = typer.Typer(help="Decide and run writes that wait for approval.", no_args_is_help=True)
app.add_typer(approvals, name="approvals")


class State(StrEnum):
    pending = "pending"
    approved = "approved"
    rejected = "rejected"
    run = "run"
    expired = "expired"


@approvals.command("list")
def list_approvals(
    state: State | None = None, limit: Limit = LISTED, as_json: Json = False
) -> None:
    """List approvals, newest first: all of them for a decider, or else the token's own."""
    with connect() as client:
        found = client.list_approvals(state=state.value if state else None)
        listed = [approval.to_dict() for approval in islice(found, limit)]
    show_all(listed, as_json, "id", "state", "expiresAt", "requestedBy", "summary")


@approvals.command("show")
def show_approval(id: str, as_json: Json = False) -> None:
    """Show an approval, with the request exactly as it would run."""
    with connect() as client:
        show(client.get_approval(id).reply.data, as_json)


@approvals.command()
def approve(id: str, as_json: Json = False) -> None:
    """Allow a held write. The token that asked must then run it. Needs approvals:decide."""
    with connect() as client:
        approval = client.approve_approval(id)
    show(approval.reply.data, as_json)
    if approval.state == "approved" and not as_json:
        note(f"It has not run yet. With the token that asked: onceward approvals run {approval.id}")


@approvals.command()
def reject(id: str, as_json: Json = False) -> None:
    """Turn down a held write, so that it can never run. Needs approvals:decide."""
    with connect() as client:
        show(client.reject_approval(id).reply.data, as_json)


@approvals.command()
def run(
    id: str,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the decision first.")] = False,
    as_json: Json = False,
) -> None:
    """Run an approved write, with the token that asked. A second run changes nothing."""
    with connect() as client:
        if wait:
            client.wait_for_approval(id)
        show(client.run_approval(id).data, as_json)
