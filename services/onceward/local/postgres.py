"""A private PostgreSQL: on loopback, behind a password, with durable commits."""

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import IO, Any
from urllib.parse import quote

from onceward.errors import Problem
from onceward.local.part import Part, last_pid
from onceward.local.ports import LOOPBACK
from onceward.local.programs import bare_environment, postgres_program

USER = DATABASE = "onceward"

SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    "fsync": "on",
    "synchronous_commit": "on",
    "shared_buffers": "512MB",
    "max_wal_size": "4GB",  # fewer checkpoints, so fewer whole pages in the WAL
    "checkpoint_timeout": "15min",
    "jit": "off",  # compiling costs more than any of these short statements
    "autovacuum_naptime": "10s",  # every write adds and deletes a ticket
    "timezone": "UTC",
    "log_timezone": "UTC",
    "log_error_verbosity": "terse",  # an error's detail can quote a customer's data
    "log_min_error_statement": "panic",
}
_LZ4 = "--default_toast_compression=lz4"


class Postgres(Part):
    name = "postgres"
    stop_signal = signal.SIGINT  # "fast" shutdown; SIGTERM would wait for every client to leave

    def __init__(
        self,
        folder: Path,
        *,
        port: int,
        password: str,
        settings: Mapping[str, str] = MappingProxyType({}),
    ) -> None:
        super().__init__(folder, port=port)
        self.port = port
        self.password = password
        self.settings = {**SETTINGS, **settings, "port": str(port)}
        self.data = self.folder / "data"

    def url(self, database: str = DATABASE) -> str:
        password = quote(self.password, safe="")
        return f"postgresql://{USER}:{password}@{LOOPBACK}:{self.port}/{database}"

    def is_ready(self) -> bool:
        lines = self._pid_file()
        return lines[:1] == [str(self.process.pid)] and lines[-1].strip() == "ready"

    def _spawn(self, lock: IO[str]) -> None:
        if not self.data.exists():
            self._create(lock)
        if self._pid_file()[:1] == [str(last_pid(lock))]:
            # We hold its lock, so that server is gone, whoever has its process id now.
            (self.data / "postmaster.pid").unlink()
        server = str(postgres_program("postgres", int((self.data / "PG_VERSION").read_text())))
        with _unprivileged(self.data) as (data, options):
            command = [server, "-D", data]
            probe = [server, "-C", "port", "-D", data, _LZ4]
            if subprocess.run(probe, capture_output=True, **options).returncode == 0:
                command.append(_LZ4)
            command += [f"--{name}={value}" for name, value in self.settings.items()]
            self._launch(command, lock, **options)

    def _create(self, lock: IO[str]) -> None:
        """Build the cluster aside and rename it, so that a crash never leaves half of one."""
        initdb = postgres_program("initdb")
        draft = self.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        password = self.password.replace("'", "''")
        setup = f"ALTER ROLE {USER} PASSWORD '{password}'\nCREATE DATABASE {DATABASE}\n"
        with _unprivileged(draft) as (data, options):
            options["pass_fds"] += (lock.fileno(),)
            flags = ["--encoding=UTF8", "--locale=C", "--auth=reject", "--data-checksums"]
            _run([str(initdb), "-D", data, "-U", USER, *flags], **options)
            single = [str(initdb.with_name("postgres")), "--single", "-D", data]
            strict = ["--exit_on_error=on", "--log_min_error_statement=panic"]
            _run([*single, *strict, "postgres"], input=setup, **options)
        with (draft / "pg_hba.conf").open("w") as rules:
            rules.write(f"host all all {LOOPBACK}/32 scram-sha-256\n")
            rules.flush()
            os.fsync(rules.fileno())
        draft.rename(self.data)

    def _pid_file(self) -> list[str]:
        try:
            return (self.data / "postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return []


@contextlib.contextmanager
def _unprivileged(data: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The path by which a PostgreSQL program reaches `data`, and the options to run it with.

    PostgreSQL refuses to run as root, and another account can't pass through root's private
    folders. It inherits the data folder already open instead, so no permission is widened.
    """
    options: dict[str, Any] = {"cwd": "/", "env": bare_environment(), "pass_fds": ()}
    if os.geteuid() != 0:
        yield str(data), options
        return
    if not Path("/proc/self/fd").is_dir():
        raise Problem("PostgreSQL can't run as root on this system; run as an ordinary user")
    account = _server_account(data)
    descriptor = os.open(data, os.O_RDONLY | os.O_DIRECTORY)
    options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    try:
        yield f"/proc/self/fd/{descriptor}", options | {"pass_fds": (descriptor,)}
    finally:
        os.close(descriptor)


def _server_account(data: Path) -> pwd.struct_passwd:
    """The account that owns the data. What root made, or copied, is handed to one first."""
    if owner := data.stat().st_uid:
        with contextlib.suppress(KeyError):
            return pwd.getpwuid(owner)
    try:
        account = pwd.getpwnam("postgres")
    except KeyError:
        account = pwd.getpwnam("nobody")
    for path in [*data.rglob("*"), data]:
        os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)
    return account


def _run(command: list[str], **options: Any) -> None:
    result = subprocess.run(command, capture_output=True, text=True, **options)
    if result.returncode:
        raise Problem(f"PostgreSQL could not make its data folder:\n{result.stderr.strip()}")
