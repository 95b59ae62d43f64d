"""What the commands that call the API share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from onceward.cli.output import plain
from onceward.errors import Problem

if TYPE_CHECKING:
    from onceward.client import Client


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
        advice = "; check ONCEWARD_TOKEN" if error.status == 401 else ""
        raise Problem(plain(error) + advice) from None


def note(text: str = "") -> None:
    """Tell the person something, leaving standard output to the result."""
    print(text, file=sys.stderr)


def _announce_retry(error: Exception, seconds: float) -> None:
    note(f"Trying again in {seconds:.0f} s: {plain(error)}")
