"""Handing the feed to another system, in order and at least once."""

import errno
import fcntl
import os
import select
import stat
import subprocess
import sys
import termios
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from onceward import disk
from onceward.audit import json_files
from onceward.client import Client
from onceward.errors import Problem
from onceward.events import limits

# Shorter than the minute after which most proxies give up on an answer.
_WAIT_SECONDS = 25
# At the end of a busy log, this keeps a follower well inside a token's requests for a minute.
_PAUSE_SECONDS = 0.25
_DRAIN_POLL_MS = 5


class Place(Struct, forbid_unknown_fields=True):
    """What a follower's checkpoint file holds."""

    after: Annotated[int, Meta(ge=0, le=2**63 - 1)]
    workspace: str = ""


def follow(
    client: Client,
    path: Path | None,
    start: int,
    filters: Mapping[str, Any],
    deliver: Callable[[bytes], None],
    once: bool,
) -> None:
    """Deliver each page, and only then save the place. With `once`, stop at the log's end."""
    place = _resume(client, path, start)
    asked = {**filters, "limit": limits.PAGE_RECORDS, "wait": 0 if once else _WAIT_SECONDS}
    while True:
        page = client.call("GET /events", {**asked, "after": place.after}).body
        if page["data"]:
            deliver(msgspec.json.Encoder().encode_lines(page["data"]))
        if page["nextAfter"] == place.after and once:
            return
        scanned, place.after = page["nextAfter"] - place.after, page["nextAfter"]
        if scanned:
            _save(path, place)
        if scanned < limits.PAGE_RECORDS and not once:
            time.sleep(_PAUSE_SECONDS)


def to_output(lines: bytes) -> None:
    """Return once the lines are on disk, or have been read from the pipe."""
    with disk.replacing(disk.STANDARD_STREAM) as file:
        file.write(lines)
    mode = os.fstat(output := sys.stdout.fileno()).st_mode
    if stat.S_ISREG(mode):
        os.fsync(output)
    elif stat.S_ISFIFO(mode):
        closing = select.poll()
        closing.register(output, select.POLLERR)
        closed = False
        while any(fcntl.ioctl(output, termios.FIONREAD, bytes(4))):
            if closed:
                raise BrokenPipeError(errno.EPIPE, "the reader left events unread")
            closed = bool(closing.poll(_DRAIN_POLL_MS))


def to_command(command: str, lines: bytes) -> None:
    if status := subprocess.run(command, shell=True, input=lines, check=False).returncode:
        raise Problem(f"the command exited with {status}; the next run sends these events again")


def _resume(client: Client, path: Path | None, start: int) -> Place:
    workspace = client.call("GET /me").data["workspace"]["name"]
    place = _load(path) or Place(start)
    if place.workspace not in ("", workspace):
        raise Problem(
            f"{path} follows the workspace {place.workspace!r}, and this token is of "
            f"{workspace!r}; give each workspace a file of its own"
        )
    # After a restore, new events take positions that this follower would skip.
    probe = {"after": max(place.after - 1, 0), "limit": 1}
    if client.call("GET /events", probe).body["nextAfter"] < place.after:
        raise Problem(
            f"the log ends before position {place.after}; if it was restored from a backup, "
            f"start again with a new checkpoint file"
        )
    place.workspace = workspace
    _save(path, place)
    return place


def _load(path: Path | None) -> Place | None:
    if not (path and path.exists() and (text := json_files.read_small(path).strip())):
        return None
    try:
        return msgspec.json.decode(text, type=Place, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Problem(
            f"{path} is not a follower's checkpoint ({error}); "
            f'it should be like {{"after": 120}}, or not exist yet'
        ) from None


def _save(path: Path | None, place: Place) -> None:
    if path:
        with disk.replacing(path) as file:
            file.write(msgspec.json.encode(place) + b"\n")
