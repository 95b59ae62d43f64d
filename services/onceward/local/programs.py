"""Finding the system's PostgreSQL and NATS programs, and saying how to install them."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from onceward.errors import Problem

OLDEST_POSTGRES = 15
OLDEST_NATS = (2, 9, 10)

# Debian, Homebrew and Red Hat all keep these programs off the PATH.
_POSTGRES_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "usr/pgsql-*/bin",
)
_NATS_FOLDERS = ("/usr/sbin", "/usr/local/sbin", "/opt/homebrew/bin")


def postgres_program(name: str, major: int | None = None) -> Path:
    """A program of that major version of PostgreSQL, or else of the newest one installed."""
    versions = {
        _version(program)[0]: program
        for program in reversed(_postgres_candidates(name))
        if program.is_file()
    }
    wanted = major or max([OLDEST_POSTGRES, *versions])
    if wanted not in versions:
        needed = f"PostgreSQL {major}" if major else f"PostgreSQL {wanted} or later"
        install = _install_command(
            apt=f"postgresql-{major}" if major else "postgresql", brew=f"postgresql@{major or 17}"
        )
        raise Problem(f"{name} of {needed} is not installed; run: {install}")
    return versions[wanted]


def nats_program() -> Path:
    found = shutil.which("nats-server", path=os.pathsep.join([*os.get_exec_path(), *_NATS_FOLDERS]))
    if found is None or _version(Path(found)) < OLDEST_NATS:
        oldest = ".".join(map(str, OLDEST_NATS))
        install = _install_command(apt="nats-server", brew="nats-server")
        raise Problem(f"nats-server {oldest} or later is not installed; run: {install}")
    return Path(found)


def bare_environment() -> dict[str, str]:
    """What a server runs with: none of the caller's secrets, and none of their PG* settings."""
    return {"PATH": os.defpath, "LC_ALL": "C"}


def _postgres_candidates(name: str) -> list[Path]:
    folders = [folder for pattern in _POSTGRES_FOLDERS for folder in Path("/").glob(pattern)]
    if initdb := shutil.which("initdb"):
        folders.append(Path(initdb).resolve().parent)
    return [folder / name for folder in folders]


@cache
def _version(program: Path) -> tuple[int, ...]:
    said = subprocess.run([program, "--version"], capture_output=True, text=True, cwd="/").stdout
    number = re.search(r"\d+(\.\d+)*", said)
    return tuple(map(int, number[0].split("."))) if number else (0,)


def _install_command(*, apt: str, brew: str) -> str:
    if sys.platform == "darwin":
        return f"brew install {brew}"
    return f"{'sudo ' if os.geteuid() else ''}apt-get install {apt}"
