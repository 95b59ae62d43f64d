"""From a file to packed rows. Run as a program, it pipes one into the other."""

import gc
import shutil
import signal
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, TypeAlias

import msgspec
import orjson
from msgspec import Struct

from onceward import inputs, installed
from onceward.events.catalog import Catalog
from onceward.events.limits import BODY_BYTES
from onceward.events.operations import Operation
from onceward.events.refusals import InvalidRequest, PayloadTooLarge
from onceward.files import rows as file_rows
from onceward.files.problems import BadFile
from onceward.files.table import open_table
from onceward.jobs import operations, rows
from onceward.jobs.failures import FieldColumns, failure
from onceward.jobs.rows import Outcome, Packed, Row
from onceward.jobs.views import NewJob

LENGTH = struct.Struct(">I")
_TEXT = frozenset([str])


class Ending(Struct, array_like=True, tag=True):
    """The last message: how the file was read, or why it could not be."""

    report: str = ""
    fault: str = ""


Message: TypeAlias = Packed | Ending
decode = msgspec.msgpack.Decoder(Message).decode


def read(source: BinaryIO, catalog: Catalog, options: NewJob, region: str) -> Iterator[Message]:
    operation = catalog.operations[options.operation]
    unique_fields = operations.unique_fields(catalog, operation)
    extra = ["id"] * bool(operation.record) + ["key"] * (operation.permanent_key is True)
    with TemporaryDirectory(prefix="onceward-") as folder:
        path = Path(folder, "upload")
        with path.open("wb") as file:
            shutil.copyfileobj(source, file)
        try:
            declared = operation.importing.columns
            table = open_table(path, operation.command, declared, extra, options, region=region)
            columns = FieldColumns(orjson.dumps(table.report()).decode())
            for chunk in rows.in_chunks(_row(row, columns, operation) for row in table.rows()):
                yield rows.pack(chunk, unique_fields)
        except BadFile as fault:
            report = orjson.dumps({"headers": fault.headers}).decode() if fault.headers else ""
            yield Ending(report, str(fault))
        else:
            yield Ending(orjson.dumps(table.report()).decode())


def _row(row: file_rows.Row, columns: FieldColumns, operation: Operation) -> Row:
    if (fields := row.fields) is None:
        assert row.failure
        column = row.failure.column or ""
        fault = Outcome("failed", code=InvalidRequest.code, message=str(row.failure), column=column)
        return Row(row.number, row.cells, fault=fault)
    try:
        key = str(fields.pop("key", "")) if operation.permanent_key is True else None
        record_id = fields.pop("id", None) if operation.record else None
        if "id" in operation.parameters and not (record_id := record_id or fields.get("id")):
            raise InvalidRequest.at("id", "Field required")
        # Most rows hold only text, which the table has already made safe to store.
        if not _TEXT.issuperset(map(type, fields.values())):
            fields = inputs.canonical(operation.command, fields)
        command = inputs.text_of(fields)
        if len(command) > BODY_BYTES:
            raise PayloadTooLarge(f"A row may hold {BODY_BYTES} bytes.")
    except (InvalidRequest, PayloadTooLarge) as refusal:
        refused = Row(row.number, row.cells)
        refused.fault = failure(refusal, partial(columns.of, refused))
        return refused
    return Row(row.number, row.cells, command, str(record_id or ""), key)


def main(domains: str, region: str, options: str) -> None:
    # Whichever way this process is told to end, its copy of the file is removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # What a domain prints must not be taken for rows.
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    # Not the registry, whose imports would take longer than reading most files.
    catalog = Catalog([*installed.SHIPPED, *installed.named(domains)])
    gc.freeze()
    # A worker that dies breaks the pipe or resets it, and another reads the file.
    with suppress(ConnectionError), output:
        for message in read(sys.stdin.buffer, catalog, NewJob.model_validate_json(options), region):
            packed = rows.encode(message)
            output.write(LENGTH.pack(len(packed)) + packed)


if __name__ == "__main__" and (first_line := sys.stdin.buffer.readline()):
    main(sys.argv[1], sys.argv[2], first_line.decode())
