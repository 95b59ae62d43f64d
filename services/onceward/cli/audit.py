"""Proving a log, and following it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onceward.cli.destination import save
from onceward.cli.output import Json, plain, show, show_all
from onceward.cli.remote import connect, note
from onceward.errors import Problem

if TYPE_CHECKING:
    from onceward.audit.verifier import Verifier

app = typer.Typer()
audit = typer.Typer(help="Export the log, and prove that nobody rewrote it.", no_args_is_help=True)
events = typer.Typer(help="Feed the log's events to another system.", no_args_is_help=True)
app.add_typer(audit, name="audit")
app.add_typer(events, name="events")

Checkpoints = Annotated[
    list[Path] | None,
    typer.Option("--checkpoint", help="A file of checkpoints to hold it to. Repeat it for more."),
]


@audit.command("export")
def export_log(
    file: Annotated[Path, typer.Argument(help="Where to write it, or - for standard output.")],
    as_json: Json = False,
) -> None:
    """Save the workspace's whole log as JSON Lines. It holds personal data."""
    from onceward import disk

    lines = 0

    def counted(chunk: bytes) -> bytes:
        nonlocal lines
        lines += chunk.count(b"\n")
        return chunk

    with _export(None) as chunks:
        save(map(counted, chunks), file)
    if file != disk.STANDARD_STREAM:
        show({"file": str(file), "entries": lines - 1}, as_json)


@audit.command("checkpoint")
def save_checkpoint(
    file: Annotated[Path, typer.Argument(help="Checkpoints that it holds already are kept.")],
    as_json: Json = False,
) -> None:
    """Save the log's head. Keep the file where the operator cannot change it."""
    from onceward import disk
    from onceward.audit import checkpoints

    with connect() as client:
        head = client.call("GET /audit/checkpoint").data
    save([checkpoints.extended(file, checkpoints.Checkpoint(**head))], file)
    if file != disk.STANDARD_STREAM:
        show(head, as_json)


@audit.command("verify")
def verify_log(
    file: Annotated[
        Path | None, typer.Argument(help="An export. Without one, the live log is checked.")
    ] = None,
    checkpoint: Checkpoints = None,
    as_json: Json = False,
) -> None:
    """Check every entry here, without trusting the server. Exit 1 at the first that is bad."""
    from onceward.audit import checkpoints, exports
    from onceward.audit.verifier import Broken

    kept = [each for path in checkpoint or () for each in checkpoints.read(path)]
    try:
        with _export(file) as chunks:
            verifier = exports.verify(chunks, kept)
    except Broken as broken:
        if as_json:
            show({"verified": False, "position": broken.position, "reason": broken.reason}, True)
        raise Problem(plain(broken)) from None
    _report(verifier, [each.position for each in kept], as_json)


@audit.command("show")
def show_record(
    file: Annotated[Path, typer.Argument(help="An export.")],
    record: Annotated[str, typer.Option(help="The record's id.")],
    as_of: Annotated[
        str | None, typer.Option(help="A position, or a time with its offset. By default, the end.")
    ] = None,
    checkpoint: Checkpoints = None,
    as_json: Json = False,
) -> None:
    """Verify an export, and replay one record from it. No server is needed."""
    from onceward import registry
    from onceward.audit import checkpoints, json_files, moments, replay
    from onceward.local.instance import environment

    try:
        moment = None if as_of is None else moments.parse(as_of)
    except ValueError as error:
        raise Problem(f"--as-of {as_of!r}: {error}") from None
    kept = [each for path in checkpoint or () for each in checkpoints.read(path)]
    catalog = registry.load(environment().get("ONCEWARD_DOMAINS", "")).catalog
    found = replay.record_as_of(json_files.chunks(file), kept, catalog, record.strip(), moment)
    fields = None if as_json else found.pop("record")
    show(found, as_json)
    if fields:
        print()
        show(fields, as_json)


@events.command("follow")
def follow_events(
    checkpoint: Annotated[
        Path | None, typer.Option(help="Where to keep its place, to go on from there next time.")
    ] = None,
    after: Annotated[int, typer.Option(min=0, help="Where to start, if no place is kept.")] = 0,
    type: Annotated[list[str] | None, typer.Option(help="As lead.created or 'lead.*'.")] = None,
    command: Annotated[
        str | None,
        typer.Option("--exec", help="Pipe each page to this shell command, which must exit 0."),
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Stop at the end of the log.")] = False,
) -> None:
    """Print events as JSON Lines, in order and at least once, and wait for more."""
    from onceward.history import follow

    deliver = partial(follow.to_command, command) if command else follow.to_output
    with connect() as client:
        if not once:
            client.max_retries = sys.maxsize
        follow.follow(client, checkpoint, after, {"type": type}, deliver, once)


@contextmanager
def _export(file: Path | None) -> Iterator[Iterator[bytes]]:
    from onceward.audit import json_files

    if file:
        yield json_files.chunks(file)
    else:
        with connect() as client:
            yield client.export_log()


def _report(verifier: "Verifier", checkpoints: list[int], as_json: bool) -> None:
    import msgspec

    erasures = msgspec.to_builtins(verifier.erasures)
    report = {
        "verified": True,
        "workspace": verifier.head.workspace,
        "entries": verifier.position,
        "hash": verifier.hash,
        "time": verifier.time,
        "checkpoints": len(checkpoints),
        "provedThrough": max(checkpoints, default=0),
    }
    show(report | {"erasures": erasures if as_json else len(erasures)}, as_json)
    if erasures and not as_json:
        print()
        columns = "position", "time", "kind", "recordId", "tokenName", "token", "positions"
        show_all(erasures, False, *columns)
    if not (checkpoints or as_json):
        note("With no --checkpoint, a log that was rewritten and hashed again would pass too.")
