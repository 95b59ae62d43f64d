"""The XML parts of a workbook, streamed in bounded memory."""

import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from onceward.files.limits import (
    MAX_FILE_BYTES,
    MAX_ROW_CHARS,
    MAX_WORKBOOK_INDEX_BYTES,
    MAX_XML_DEPTH,
)
from onceward.files.problems import BadFile, quoted

_CHUNK_BYTES = 16 << 10
_DAMAGE = (BadZipFile, ParseError, zlib.error, EOFError, LookupError, ValueError, RuntimeError)


@contextmanager
def open_workbook(path: Path) -> Iterator[ZipFile]:
    """Whatever shows the workbook to be damaged, inside the block too, becomes `BadFile`."""
    try:
        _check_directory(path)
        with ZipFile(path) as archive:
            _check_contents(archive)
            yield archive
    except (*_DAMAGE, OSError) as error:
        raise BadFile(
            "the workbook is damaged or cut short; save it again as .xlsx or CSV"
        ) from error


def _check_directory(path: Path) -> None:
    """`ZipFile` loads the whole list of parts, so its size is checked first."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - (65 << 10)))
        tail = file.read()
    end, zip64_end = tail.rindex(b"PK\x05\x06"), tail.rfind(b"PK\x06\x06", -200)
    size = tail[end + 12 : end + 16] if zip64_end < 0 else tail[zip64_end + 40 : zip64_end + 48]
    if int.from_bytes(size, "little") > MAX_ROW_CHARS:
        raise BadFile("this zip archive holds too many files; unpack it, and import each file")


def _check_contents(archive: ZipFile) -> None:
    names = archive.namelist()
    if "mimetype" in names or "xl/workbook.bin" in names or "Index/Document.iwa" in names:
        raise BadFile("this kind of spreadsheet cannot be read; save it as .xlsx or CSV")
    if "xl/workbook.xml" not in names:
        raise BadFile(
            f"this is a zip archive, not a workbook; unpack it, and import each file "
            f"(it holds {quoted(*names[:5]) or 'nothing'})"
        )
    # `ZipFile` stops at a part's declared size, but for bzip2 and LZMA only after inflating it.
    if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in archive.infolist()):
        raise BadZipFile
    if sum(part.file_size for part in archive.infolist()) > MAX_FILE_BYTES:
        raise too_large("the workbook", MAX_FILE_BYTES)


def too_large(what: str, limit: int) -> BadFile:
    return BadFile(f"{what} inflates past the limit of {limit >> 20:,} MB; save it as CSV")


def local(tag: str) -> str:
    return tag.rpartition("}")[2]


def elements(
    archive: ZipFile, part: str, parent: str, limit: int = MAX_WORKBOOK_INDEX_BYTES
) -> Iterator[Element]:
    """Each child of the elements called `parent`. Everything read is then forgotten."""
    if archive.getinfo(part).file_size > limit:
        raise too_large(f"the workbook's part {quoted(part)}", limit)
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    stack: list[Element] = []
    wanted_depth = held_bytes = 0
    with archive.open(part) as file:
        for chunk in iter(partial(file.read, _CHUNK_BYTES), b""):
            held_bytes += len(chunk)
            if held_bytes > MAX_ROW_CHARS or len(stack) > MAX_XML_DEPTH:
                raise BadFile(f"a row of the workbook is larger than {MAX_ROW_CHARS:,} bytes")
            if b"<!DOCTYPE" in chunk:  # Entities could inflate it further.
                raise ParseError
            parser.feed(chunk)
            events = cast("Iterator[tuple[str, Element]]", parser.read_events())
            for event, element in events:
                if event == "start":
                    stack.append(element)
                    if not wanted_depth and local(element.tag) == parent:
                        wanted_depth = len(stack)
                    continue
                stack.pop()
                if wanted_depth and len(stack) > wanted_depth:
                    continue
                if wanted_depth and len(stack) < wanted_depth:
                    return
                if wanted_depth:
                    yield element
                if stack:
                    stack[-1].remove(element)
                held_bytes = 0
        parser.close()


def related_parts(archive: ZipFile) -> dict[str, tuple[str, str]]:
    """The workbook's parts by id, each with its kind."""
    return {
        each.attrib["Id"]: (
            posixpath.basename(each.attrib["Type"]),
            posixpath.normpath(posixpath.join("/xl", each.attrib["Target"])).lstrip("/"),
        )
        for each in elements(archive, "xl/_rels/workbook.xml.rels", "Relationships")
    }
