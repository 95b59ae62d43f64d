"""The `onceward` command."""

import io
import sys

import typer

from onceward.cli import (
    access,
    approvals,
    audit,
    backup,
    doctor,
    export,
    imports,
    jobs,
    serve,
    trace,
    up,
    upkeep,
)
from onceward.errors import Problem

app = typer.Typer(
    help="A write service that applies each write once, however often it is sent.",
    no_args_is_help=True,
    add_completion=False,
    # Plain help starts twice as fast, and a plain traceback shows no variable that holds a secret.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (
    up,
    imports,
    jobs,
    export,
    trace,
    approvals,
    serve,
    access,
    doctor,
    backup,
    upkeep,
    audit,
):
    app.add_typer(group.app)


def main() -> None:
    # A name that the locale cannot spell must not end the command that prints it.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="onceward")
    except Problem as problem:
        sys.exit(f"onceward: {problem}")
