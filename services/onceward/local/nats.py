"""A private NATS with JetStream: on loopback, behind a password."""

import json
from pathlib import Path
from typing import IO
from urllib.parse import quote

from onceward.local.locks import open_private
from onceward.local.part import Part
from onceward.local.ports import LOOPBACK, is_listening
from onceward.local.programs import bare_environment, nats_program

USER = "onceward"

# The store's limit only caps what streams may reserve. Each stream has its own bound, and the
# default cap, a share of the machine's memory, could refuse one that would stay nearly empty.
_CONFIG = """\
server_name: onceward-{port}
listen: "{host}:{port}"
authorization {{ user: {user}, password: {password} }}
jetstream {{ store_dir: ".", max_memory_store: 1024GB }}
{extra}
"""


class Nats(Part):
    name = "nats"

    def __init__(self, folder: Path, *, port: int, password: str, extra_config: str = "") -> None:
        super().__init__(folder, port=port)
        self.port = port
        self.password = password
        self.extra_config = extra_config

    @property
    def url(self) -> str:
        return f"nats://{USER}:{quote(self.password, safe='')}@{LOOPBACK}:{self.port}"

    def is_ready(self) -> bool:
        return is_listening(self.port)  # it listens only once JetStream is up

    def _spawn(self, lock: IO[str]) -> None:
        with open_private(self.folder / "nats.conf") as config:
            config.truncate(0)
            config.write(
                _CONFIG.format(
                    host=LOOPBACK,
                    port=self.port,
                    user=USER,
                    password=json.dumps(self.password),
                    extra=self.extra_config,
                )
            )
        command = [str(nats_program()), "--config", "nats.conf"]
        self._launch(command, lock, cwd=self.folder, env=bare_environment())
