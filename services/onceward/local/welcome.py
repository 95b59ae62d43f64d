"""What `onceward up` prints once it is ready. Each command in it can be pasted as it is."""

import shlex
import shutil
import sys
from pathlib import Path

from onceward.local.instance import data_folder

_ADDRESSES = """
Onceward is ready at {url} (Ctrl-C stops it)

  API reference  {url}/docs
  Console        {url}/console
  Data folder    {folder}
"""

_FIRST_RUN = """
Your token for the workspace "{workspace}" is shown only this once:

  export ONCEWARD_TOKEN={token}

Create a lead. Send the line again, and you get the same answer and no second lead:

  curl -i {url}/v1/leads -H 'Authorization: Bearer {token}' -H 'Idempotency-Key: first-lead' \
-H 'Content-Type: application/json' -d '{{"firstName": "Ada", "email": "ada@example.com"}}'

Then see what became of a request, by the x-request-id of its answer:

  {onceward} trace REQUEST_ID
"""

_LATER_RUN = """
For a new token:

  {onceward} token create --workspace {workspace} --scope '*'
"""


def text(folder: Path, url: str, workspace: str, token: str | None) -> str:
    template = _ADDRESSES + (_FIRST_RUN if token else _LATER_RUN)
    onceward = _command(folder)
    return template.format(
        url=url, folder=folder, workspace=workspace, token=token, onceward=onceward
    )


def _command(folder: Path) -> str:
    """How another terminal reaches this installation and this instance."""
    script = Path(sys.executable).with_name("onceward")
    if shutil.which("onceward") == sys.argv[0]:
        command = "onceward"
    elif script.exists():
        command = shlex.quote(str(script))
    else:
        command = shlex.join([sys.executable, "-m", "onceward.cli"])
    if folder == data_folder():
        return command
    return f"ONCEWARD_DATA_DIR={shlex.quote(str(folder))} {command}"
