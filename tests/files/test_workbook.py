"""Workbooks, and archives that only look like one."""

import io
import struct
from datetime import date, datetime, time
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from onceward.files.limits import MAX_FILE_BYTES, MAX_ROW_CHARS
from onceward.files.problems import BadFile
from tests.files.support import workbook

LEADS = [["Email"], ["ann@example.com"]]
ANN = {"email": "ann@example.com"}
SHEET = "xl/worksheets/sheet1.xml"
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


def zipped(parts):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def by_hand(rows, texts="", prolog=""):
    """A workbook with this XML for its rows, under the shared text `Email` in A1."""
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    header = '<row><c t="s"><v>0</v></c></row>'
    return zipped(
        {
            SHEET: f"{prolog}<worksheet {MAIN}><sheetData>{header}{rows}</sheetData></worksheet>",
            "xl/sharedStrings.xml": f"<sst {MAIN}><si><t>Email</t></si>{texts}</sst>",
            "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{kind}"><sheets>'
            '<sheet name="Leads" r:id="a"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f'<Relationships><Relationship Id="a" Target="/{SHEET}" '
            f'Type="{kind}/worksheet"/><Relationship Id="b" Target="sharedStrings.xml" '
            f'Type="{kind}/sharedStrings"/></Relationships>',
        }
    )


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (4065550101, "4065550101"),
        ((441234567890, "0.00E+00"), "441234567890"),
        ((441234567890, "\\+0"), "+441234567890"),
        ((1002, "00000"), "01002"),
        ((5, "#,##0.00"), "5"),
        (0.1 + 0.2, "0.3"),
        ((0.07, "0%"), "7%"),
        (date(2030, 1, 2), "2030-01-02"),
        (datetime.fromisoformat("2030-01-02T03:04:05"), "2030-01-02T03:04:05"),
        (time(9, 30), "09:30:00"),
        (True, "true"),
    ],
)
def test_a_cell_is_read_as_what_it_stands_for(read, cell, text):
    assert read.rows(workbook(a=[["Email", "Note"], ["a@example.com", cell]]))[0].cells[1] == text


def test_the_table_is_found_among_notes_hidden_sheets_and_margins(read):
    rows = [["Spring"], [], [None, "Email"], [None, "ann@example.com"], [], ["Confidential"]]
    table = read.table(workbook(notes=[["Read me"]], hidden=LEADS, leads=rows))
    assert [(row.number, row.fields) for row in table.rows()] == [(4, ANN)]
    assert table.report()["sheet"] == "leads"


def test_two_sheets_with_tables_need_the_option(read):
    content = workbook(March=[["Email"], ["bo@example.com"]], April=LEADS)
    with pytest.raises(BadFile, match=r'"March", "April"; choose one with the option sheet'):
        read(content)
    assert read(content, sheet="april") == [ANN]
    with pytest.raises(BadFile, match='one of "March", "April"'):
        read(content, sheet="May")


def test_a_formula_gives_its_result_and_fails_its_row_without_one(read):
    cell = '<row><c r="A{}" {}><f>B2</f><v>{}</v></c></row>'
    rows = read(by_hand(cell.format(2, 't="str"', "ann@example.com") + cell.format(3, "", "")))
    assert rows[0] == ANN
    assert "cell A3 has a formula but not its result" in rows[1]


def test_formatted_text_is_joined_without_its_pronunciation(read):
    texts = "<si><r><t>ann_x0040_</t></r><r><t>example.com</t></r><rPh><t>an</t></rPh></si>"
    assert read(by_hand('<row><c t="s"><v>1</v></c></row>', texts)) == [ANN]


def test_a_stray_cell_in_the_far_corner_is_one_failed_row(read):
    (row,) = read.rows(by_hand('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'))
    assert (row.number, row.fields) == (1_048_576, None)


def test_a_workbook_that_declares_too_much_is_refused_unread(read):
    content = bytearray(by_hand(""))
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, MAX_FILE_BYTES + 1)
    with pytest.raises(BadFile, match="inflates past the limit of 1,024 MB"):
        read.table(bytes(content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"march.csv": "", "april.csv": ""}), r"unpack it.*march\.csv"),
        (zipped({"mimetype": "", "content.xml": ""}), r"save it as \.xlsx"),
        (by_hand("")[:-30], "damaged"),
        (by_hand('<row><c t="s"><v>9</v></c></row>'), "damaged"),
        (by_hand("", prolog='<!DOCTYPE a [<!ENTITY b "c">]>'), "damaged"),
        (by_hand(f"<row><c><v>{'1' * 2 * MAX_ROW_CHARS}</v></c></row>"), "larger than"),
        (
            by_hand(
                "<row>" + '<c t="s"><v>1</v></c>' * 40 + "</row>",
                f"<si><t>{'x' * 32_000}</t></si>",
            ),
            "longer than",
        ),
    ],
    ids=range(7),
)
def test_an_archive_that_cannot_be_read_says_why(read, content, message):
    with pytest.raises(BadFile, match=message):
        read(content)
