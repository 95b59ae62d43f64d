"""A backup's file: a zip of a manifest and of pg_dump's output, written and read as a stream."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from onceward.disk import publish
from onceward.errors import Problem

MANIFEST = "manifest.json"
DUMP = "database.dump"


class Manifest(BaseModel):
    format: Literal[1] = 1
    time: AwareDatetime
    schema_version: int
    # An instance's secret is in no other place that its owner knows of, so it goes with the data.
    secret_key: str = Field("", repr=False)
    token: str = Field("", repr=False)
    token_id: str = ""


def write(path: Path, manifest: Manifest, pg_dump: Path, url: str) -> None:
    """The file is its owner's alone, and has its name only once it is whole and on disk."""
    # Tickets and rate windows mean nothing after a restore.
    command = [str(pg_dump), "--format=custom", "--no-unlogged-table-data"]
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
            with (
                archive.open(DUMP, "w", force_zip64=True) as dump,
                _client(command, url, stdout=subprocess.PIPE) as process,
            ):
                assert process.stdout
                shutil.copyfileobj(process.stdout, dump)
        publish(Path(draft), path)
    finally:
        Path(draft).unlink(missing_ok=True)


def read_manifest(path: Path) -> Manifest:
    """Also check every byte against its checksum, so that nothing damaged is restored."""
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.testzip() is None and DUMP in archive.namelist():
                return Manifest.model_validate_json(archive.read(MANIFEST))
    except OSError as error:
        raise Problem(f"can't read {path}: {error.strerror}") from None
    except (zipfile.BadZipFile, EOFError, KeyError, ValidationError):
        pass
    raise Problem(f"{path} is damaged, or was not made by `onceward backup`; use another copy")


def load(path: Path, pg_restore: Path, url: str) -> None:
    """Restore the dump in one transaction: all of it or none."""
    command = [str(pg_restore), "--single-transaction", "--no-owner", "--no-privileges"]
    with (
        zipfile.ZipFile(path) as archive,
        archive.open(DUMP) as dump,
        _client(command, url, stdin=subprocess.PIPE) as process,
        contextlib.suppress(BrokenPipeError),  # it failed, and `_client` says why
    ):
        assert process.stdin
        with process.stdin:
            shutil.copyfileobj(dump, process.stdin)


@contextlib.contextmanager
def _client(command: list[str], url: str, **pipes: Any) -> Iterator[subprocess.Popen[bytes]]:
    url, password = split_password(url)
    environment = {**os.environ, "PGPASSWORD": password} if password else None
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        with subprocess.Popen(
            [*command, "--no-password", f"--dbname={url}"], env=environment, stderr=errors, **pipes
        ) as process:
            yield process
        if process.returncode:
            errors.seek(0)
            raise Problem(f"{Path(command[0]).name} failed:\n{errors.read().strip()}")


def split_password(url: str) -> tuple[str, str]:
    """Take the password out of a URL, since every user of a machine can read command lines."""
    parts = urlsplit(url)
    credentials, _, hosts = parts.netloc.rpartition("@")
    user, _, password = credentials.partition(":")
    options = dict(parse_qsl(parts.query))
    password = options.pop("password", unquote(password))
    query = urlencode(options, quote_via=quote)
    address = f"{user}@{hosts}" if user else hosts
    return f"{parts.scheme}://{address}{parts.path}{'?' if query else ''}{query}", password
