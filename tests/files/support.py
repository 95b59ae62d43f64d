"""Commands to read files for, and files to read."""

import io
import json
from pathlib import Path

import openpyxl
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from onceward.domains.lead_columns import LEAD_COLUMNS
from onceward.files.options import FileOptions
from onceward.files.table import open_table

SAMPLES = Path(__file__).parent / "samples"


class Command(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", strict=True)


class Lead(Command):
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    phone: str | None = None
    address: str | None = None
    services_requested: list[str] = []
    custom_fields: dict[str, str] = {}


class Reader:
    """Writes content to a file without a telling name, and opens it."""

    def __init__(self, folder, command=Lead, columns=LEAD_COLUMNS):
        self.path = folder / "upload"
        self.command = command
        self.columns = columns

    def table(self, content, extra=(), region="US", **options):
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(
            self.path, self.command, self.columns, extra, FileOptions(**options), region=region
        )

    def rows(self, content, **options):
        return list(self.table(content, **options).rows())

    def __call__(self, content, **options):
        """Each row's fields, or the text of its failure."""
        rows = self.rows(content, **options)
        return [str(row.failure) if row.failure else row.fields for row in rows]


def workbook(**sheets):
    """An xlsx file. A cell is a value, or a value and its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for y, row in enumerate(rows, 1):
            for x, cell in enumerate(row, 1):
                value, form = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(y, x, value)
                written.number_format = form or written.number_format
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def json_lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)
