"""An instance: the data folder of `onceward up`, and the settings that commands take from it."""

import contextlib
import json
import os
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from onceward.disk import publish
from onceward.errors import Problem
from onceward.local.locks import is_locked, open_private, try_lock, wait_until

STATE_FILE = "instance.json"
LOCK_FILE = "up.lock"
SERVER_VARIABLES = ("ONCEWARD_DATABASE_URL", "ONCEWARD_NATS_URL", "ONCEWARD_SECRET_KEY")


def new_secret() -> str:
    return secrets.token_hex(32)


@dataclass(repr=False)
class Instance:
    """What an instance keeps between runs, in a file that only its owner can read."""

    secret_key: str = field(default_factory=new_secret)
    old_secret_key: str = ""  # set only until a rotation has committed
    postgres_password: str = field(default_factory=new_secret)
    nats_password: str = field(default_factory=new_secret)
    # The command line's own token, which is never shown. The one that the first run prints is
    # another, and is kept nowhere.
    token: str = ""
    token_id: str = ""
    welcomed: bool = False
    domains: str = ""
    # Where the current run listens.
    database_url: str = ""
    nats_url: str = ""
    url: str = ""

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / STATE_FILE
        try:
            return cls(**json.loads(path.read_bytes()))
        except FileNotFoundError:
            raise Problem(f"{folder} holds no instance; `onceward up` makes one") from None
        except (ValueError, TypeError):
            raise Problem(f"{path} is damaged; put back a copy, or restore a backup") from None

    def save(self, folder: Path) -> None:
        """Replace the file atomically and durably: without its secret the database is useless."""
        draft = folder / f"{STATE_FILE}.draft"
        draft.unlink(missing_ok=True)
        with open_private(draft) as file:
            json.dump(asdict(self), file, indent=2)
        publish(draft, folder / STATE_FILE)

    def server_variables(self) -> dict[str, str]:
        variables = {
            "ONCEWARD_DATABASE_URL": self.database_url,
            "ONCEWARD_NATS_URL": self.nats_url,
            "ONCEWARD_SECRET_KEY": self.secret_key,
            "ONCEWARD_OLD_SECRET_KEY": self.old_secret_key,
            "ONCEWARD_DOMAINS": self.domains,
        }
        return {name: value for name, value in variables.items() if value}


def data_folder(chosen: Path | None = None) -> Path:
    shared = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    folder = chosen or os.environ.get("ONCEWARD_DATA_DIR") or Path(shared, "onceward")
    return Path(folder).expanduser().absolute()


@contextlib.contextmanager
def owning(folder: Path) -> Iterator[None]:
    """Be the only process that runs this folder's servers."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = open_private(folder / LOCK_FILE)
    except OSError as error:
        raise Problem(
            f"{folder} can't be the data folder ({error.strerror}); choose one with --data-dir"
        ) from None
    with lock:
        # A command that only asks whether the instance runs holds the lock for an instant.
        if not wait_until(lambda: try_lock(lock), seconds=0.5):
            raise Problem(
                f"Onceward is already running in {folder}; "
                "stop it, or choose another folder with --data-dir"
            )
        yield


def is_running(folder: Path) -> bool:
    return is_locked(folder / LOCK_FILE) and (folder / STATE_FILE).exists()


def environment() -> Mapping[str, str]:
    """The process's ONCEWARD_* variables, filled from the instance if that is what they mean.

    The two are never mixed. Whoever names a server of their own gets nothing of the instance, and
    its token goes only to the address that it gave itself. One that has stopped gives nothing,
    since another program may have its ports by now.
    """
    given = {
        name: value for name, value in os.environ.items() if name.startswith("ONCEWARD_") and value
    }
    if any(name in given for name in SERVER_VARIABLES):
        return given
    folder = data_folder()
    try:
        if not is_running(folder):
            return given
        instance = Instance.load(folder)
    except PermissionError:
        return given
    if url := given.get("ONCEWARD_URL"):
        is_ours = url.rstrip("/").replace("//localhost:", "//127.0.0.1:") == instance.url
        return instance.server_variables() | given if is_ours else given
    client = {"ONCEWARD_URL": instance.url, "ONCEWARD_TOKEN": instance.token}
    return instance.server_variables() | {k: v for k, v in client.items() if v} | given
