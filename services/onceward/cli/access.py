"""Workspaces and tokens."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from onceward.cli.output import Json, show, show_all
from onceward.errors import Problem

app = typer.Typer()
workspace = typer.Typer(help="Create and change workspaces.", no_args_is_help=True)
token = typer.Typer(help="Create, change and revoke tokens.", no_args_is_help=True)
app.add_typer(workspace, name="workspace")
app.add_typer(token, name="token")

Scopes = Annotated[
    list[str], typer.Option("--scope", help="Repeat it for more. '*' is all that exist now.")
]


@workspace.command("create")
def create_workspace(
    name: str,
    plan: Annotated[str, typer.Option(help="standard or bulk.")] = "standard",
    as_json: Json = False,
) -> None:
    """Create a workspace."""
    from onceward import process
    from onceward.access import workspaces

    created = process.run(lambda runtime: workspaces.create(runtime, name, plan))
    show({"name": name, **created.model_dump()}, as_json)


@workspace.command("set")
def set_workspace(
    name: str,
    plan: Annotated[str | None, typer.Option(help="standard or bulk.")] = None,
    limit: Annotated[
        list[str] | None, typer.Option(help="WINDOW=N a minute, or WINDOW=plan to undo that.")
    ] = None,
    disable: Annotated[list[str] | None, typer.Option(help="A domain's name, or jobs.")] = None,
    enable: Annotated[list[str] | None, typer.Option(help="A domain's name, or jobs.")] = None,
    suspend: Annotated[bool | None, typer.Option("--suspend/--resume")] = None,
    region: Annotated[
        str | None, typer.Option(help="Where local phone numbers are, as DE.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Change a workspace. It takes effect with the next request."""
    from onceward import process
    from onceward.access import workspaces

    limits = dict(map(_limit, limit or ()))
    changed = process.run(
        lambda runtime: workspaces.change(
            runtime,
            name,
            plan=plan,
            region=region,
            limits=limits,
            disable=disable or (),
            enable=enable or (),
            suspended=suspend,
        )
    )
    show({"name": name, **changed.model_dump()}, as_json)


@workspace.command("list")
def list_workspaces(as_json: Json = False) -> None:
    """List the workspaces."""
    from onceward import process
    from onceward.access import workspaces

    found = process.run(lambda runtime: workspaces.every(runtime.pool))
    show_all([{"name": name, **each.model_dump()} for name, each in found.items()], as_json)


@token.command("create")
def create_token(
    workspace: Annotated[str, typer.Option()],
    scopes: Scopes,
    name: Annotated[str, typer.Option(help="Who bears it, as history will show.")] = "",
    needs_approval: Annotated[
        bool, typer.Option("--needs-approval", help="Hold its sensitive writes for approval.")
    ] = False,
    expires: Annotated[
        str | None, typer.Option(help="After 90s, 15m, 12h or 30d, or at an ISO date or time.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Create a token. It is shown once, and only its hash is stored."""
    from onceward import process
    from onceward.access import tokens

    expires_at = _expiry(expires) if expires else None
    id_, secret = process.run(
        lambda runtime: tokens.create(
            runtime,
            workspace,
            _split(scopes),
            name=name,
            needs_approval=needs_approval,
            expires_at=expires_at,
        )
    )
    show({"id": id_, "token": secret}, as_json)


@token.command("set")
def set_token(id: str, scopes: Scopes, as_json: Json = False) -> None:
    """Replace a token's scopes."""
    from onceward import process
    from onceward.access import tokens

    now = process.run(lambda runtime: tokens.set_scopes(runtime, id, _split(scopes)))
    show({"id": id, "scopes": now}, as_json)


@token.command("revoke")
def revoke_token(id: str, as_json: Json = False) -> None:
    """Revoke a token. Its next request is refused."""
    from onceward import process
    from onceward.access import tokens

    process.run(lambda runtime: tokens.revoke(runtime, id))
    show({"id": id, "revoked": True}, as_json)


@token.command("list")
def list_tokens(
    workspace: Annotated[str | None, typer.Option()] = None, as_json: Json = False
) -> None:
    """List the tokens, without their secrets."""
    from onceward import process
    from onceward.access import tokens

    found = process.run(lambda runtime: tokens.every(runtime.pool, workspace))
    show_all([each.model_dump(mode="json") for each in found], as_json)


def _split(scopes: list[str]) -> list[str]:
    return [scope for text in scopes for scope in text.replace(",", " ").split()]


def _limit(text: str) -> tuple[str, int | None]:
    if not (parts := re.fullmatch(r"([^=]+)=(plan|[0-9][0-9_,]{0,20})", text)):
        raise Problem(f"--limit {text!r} is not WINDOW=N, such as leads-created=500")
    return parts[1], None if parts[2] == "plan" else int(re.sub("[_,]", "", parts[2]))


def _expiry(text: str) -> datetime:
    now = datetime.now(UTC)
    if span := re.fullmatch(r"([0-9]{1,6})([smhd])", text):
        seconds = {"s": 1, "m": 60, "h": 3600, "d": 86400}[span[2]]
        return now + timedelta(seconds=int(span[1]) * seconds)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Problem(f"--expires {text!r} is neither a span such as 30d nor an ISO date") from None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if moment <= now:
        raise Problem(f"--expires {text} is in the past")
    return moment
