"""What the commands that call the API share."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from onceward.cli.output import plain
from onceward.errors import Problem

if TYPE_CHECKING:
    from onceward.client import Client

LISTED = 100
Limit = Annotated[int, typer.Option(min=1, help="List at most this many.")]

_QUOTATION_OR_PARAMETER = re.compile(
    r""" \B'[^']*' | "[^"]*"
    | \b(?P<name> startAt | finishBy | perMinute | timeZone | onDuplicate | headerRow | dryRun
        | (?: (?<=option\ ) | (?<=give\ ) ) (?:encoding | separator | sheet | decimal)
        | (?<=with\ ) map )\b """,
    re.VERBOSE,
)


@contextmanager
def connect() -> Iterator["Client"]:
    """Give a client for ONCEWARD_URL or the instance, and put its failures in a command's words."""
    from onceward.client import ApiError, Client, HeldForApproval, NetworkError

    try:
        with Client(on_retry=_announce_retry) as client:
            yield client
    except HeldForApproval as held:
        id_ = held.approval.id
        raise Problem(
            f"{plain(held)}\nNothing has run yet. Once it is approved, there or with "
            f"`onceward approvals approve {id_}`, run `onceward approvals run {id_}`."
        ) from None
    except NetworkError as error:
        raise Problem(f"{plain(error)}; check that Onceward is running there") from None
    except ApiError as error:
        if error.code == "unauthorized":
            error.message = "the token is unknown, revoked or expired; check ONCEWARD_TOKEN"
        raise Problem(as_options(plain(error))) from None


def as_options(message: str) -> str:
    """Spell the API's parameters as the command's options, outside of any quotation."""
    return _QUOTATION_OR_PARAMETER.sub(
        lambda match: f"--{re.sub('(?=[A-Z])', '-', match[1]).lower()}" if match[1] else match[0],
        message,
    )


def note(text: str = "") -> None:
    """Tell the person something, leaving standard output to the result."""
    print(text, file=sys.stderr)


def _announce_retry(error: Exception, seconds: float) -> None:
    note(f"Trying again in {seconds:.0f} s: {plain(error)}")
