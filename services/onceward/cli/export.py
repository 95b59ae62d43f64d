"""`onceward export`: records as a file that imports again as it is."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onceward.cli.destination import ChosenFormat, Destination, Format, format_for, save
from onceward.cli.output import plain
from onceward.cli.remote import connect, note
from onceward.errors import Problem

if TYPE_CHECKING:
    from onceward.client import Client

app = typer.Typer()

Page = list[dict[str, Any]]


@app.command()
def export(
    kind: Annotated[str, typer.Argument(help="leads, customers, or another list in the API.")],
    file: Destination = None,
    chosen: ChosenFormat = None,
) -> None:
    """Write all leads, or other records, as CSV or JSON Lines."""
    from onceward.files.writing import json_lines

    if not re.fullmatch("[a-z0-9-]+", kind):
        raise Problem("say what to export first, as in `onceward export leads leads.csv`")
    is_csv, count = format_for(file, chosen) is Format.csv, 0

    def counted(page: Page) -> Page:
        nonlocal count
        count += len(page)
        return page

    with connect() as client:
        pages = map(counted, _pages(client, kind))
        save(_csv(kind, pages) if is_csv else map(json_lines, pages), file)
    if file:
        note(f"Wrote {count:,} {kind} to {plain(file)}.")


def _pages(client: "Client", kind: str) -> Iterator[Page]:
    from onceward.client import ApiError

    try:
        for page in client.pages(f"GET /{kind}"):
            if "nextCursor" not in page.body:
                break
            yield page.data
        else:
            return
    except ApiError as error:
        if error.code not in ("not_found", "invalid_request"):
            raise
    raise Problem(f"{kind} is not a list of records at {client.url}; try leads or customers")


def _csv(kind: str, pages: Iterable[Page]) -> Iterator[bytes]:
    from onceward.files.writing import csv_header, csv_records

    columns = None
    for page in pages:
        if columns is None:
            columns = list(page[0]) if page else _columns_of_none(kind)
            yield csv_header(columns)
        yield csv_records(columns, page)


def _columns_of_none(kind: str) -> list[str]:
    from onceward.client.models import Customer, Lead, Record

    return list({"leads": Lead, "customers": Customer}.get(kind, Record).__struct_encode_fields__)
