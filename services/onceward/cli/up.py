"""`onceward up`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

DataDir = Annotated[
    Path | None,
    typer.Option(
        help="The instance's folder. Default: ONCEWARD_DATA_DIR, or ~/.local/share/onceward.",
        show_default=False,
    ),
]


@app.command()
def up(
    data_dir: DataDir = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The API's port.")] = 8080,
    rotate_secret: Annotated[
        bool,
        typer.Option("--rotate-secret", help="Replace the secret first. Every key still replays."),
    ] = False,
) -> None:
    """Run everything on this machine, with a private PostgreSQL and NATS."""
    from onceward.local.instance import data_folder
    from onceward.local.up import up

    up(data_folder(data_dir), port, rotate_secret=rotate_secret)
