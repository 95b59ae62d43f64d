"""`onceward backup` and `onceward restore`."""

from pathlib import Path
from typing import Annotated

import typer

from onceward.cli.up import DataDir

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The zip file to make.")], data_dir: DataDir = None
) -> None:
    """Save the whole database as of one instant. Writes carry on meanwhile."""
    from onceward.local.backup import back_up

    if back_up(file, data_dir).secret_key:
        print(f"Saved {file}. It holds customers' data and the instance's secret: keep it private.")
    else:
        print(f"Saved {file}. It holds customers' data. Restoring it needs ONCEWARD_SECRET_KEY.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `onceward backup` made.")],
    data_dir: DataDir = None,
) -> None:
    """Restore a backup into a new data folder, or the empty database at ONCEWARD_DATABASE_URL."""
    from onceward.local.backup import restore

    manifest = restore(file, data_dir)
    print(f"Restored the database as of {manifest.time.isoformat(timespec='seconds')}.")
