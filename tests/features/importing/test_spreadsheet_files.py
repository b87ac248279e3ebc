"""However a list was saved, it gives the same checkpoints, or a message that names the cause."""

import io
import re
import zipfile
from datetime import date, time, timedelta

import pytest

from tests.support import sites
from tests.support.spreadsheets import Importer, with_xml_replaced, workbook
from watchclock_shared.errors import Refusal
from watchclock_siteedit.spreadsheets.number_formats import shown_number, shown_text
from watchclock_siteedit.spreadsheets.sheet import Unreadable

PLAIN = "name,device,source,threshold\nCafé Door,box,1,90m\n北门,box,007,25h\n"
HEADER = ["name", "device", "source", "threshold"]
CAFE = ["Café Door", "box", "1", "90m"]
NORTH = ["北门", "box", "007", "25h"]


def show_zeros(sheet):
    sheet["C3"].number_format = "000"


def show_hours(sheet):
    sheet["D3"].number_format = "h:mm"


def as_strict(content):
    strict = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as usual, zipfile.ZipFile(strict, "w") as archive:
        for name in usual.namelist():
            usual_name = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
            archive.writestr(name, re.sub(usual_name, rb"http://purl.oclc.org/ooxml/\1/", usual.read(name)))
    return strict.getvalue()


SAME = {
    "plain": PLAIN,
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "sep": "sep=:\n" + PLAIN.replace(",", ":"),
    **{name: PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")},
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "title": "Maple Court, all points\nName;Ada\n\n" + PLAIN.replace(",", ";"),
    "empty rows and columns": "\n,,\n," + PLAIN.replace(",", ",,").replace("\n", ",\n\n,"),
    "spaces": PLAIN.replace(",", " \xa0, ").replace("é D", "é\xa0D").replace("box", '"box"'),
    "case": PLAIN.replace("name", "NAME").replace("box", "Box").replace("90m", "90 MIN"),
    "numbers and times": PLAIN.replace(",1,", ",1.0,").replace("90m", "1:30").replace("25h", "25:00:00"),
    "xlsx": workbook(HEADER, CAFE, NORTH),
    "a firm's own headings": "No.,Check point,Device,Source,Threshold:,Remarks\n1,Café Door,box,1,90m,\n"
    "Annex,,,,,\n2,北门,box,007,25h,Mind the step\n",
    "xlsx strict": as_strict(workbook(HEADER, CAFE, NORTH)),
    "xlsx title and notes": workbook(["Points"], [], HEADER, CAFE, [], NORTH, Notes=[["Area", "Ask Ada"]]),
    "xlsx types": workbook(
        HEADER,
        ["Café Door", "box", 1.0, time(1, 30)],
        ["北门", "box", 7, timedelta(hours=25)],
        prepare=show_zeros,
    ),
    "xlsx over a day": workbook(HEADER, CAFE, [*NORTH[:3], 25 / 24], prepare=show_hours),
    "xlsx merged": workbook(HEADER, CAFE, NORTH, prepare=lambda sheet: sheet.merge_cells("B2:B3")),
    "xlsx formula": with_xml_replaced(
        workbook(HEADER, ["Café Door", "box", "=2-1", "90m"], NORTH),
        b"<f>2-1</f><v></v>",
        b"<f>2-1</f><v>1</v>",
    ),
}
REFUSED = {
    "empty": (b"", "The file is empty"),
    "no header": ("Gate\nRoof\n", "put headings above the list"),
    "bare number": ("name,Threshold\nGate,60\n", "Row 2, column Threshold: 60 could be minutes or hours"),
    "minutes and seconds": ("name,threshold\nGate,60:00\n", "could be minutes or hours"),
    "legacy": ("name\nCafé\n".encode("cp1252"), "its encoding is an older one"),
    "legacy, odd length": ("name\nCafés\n".encode("cp1252"), "its encoding is an older one"),
    "legacy, Chinese": ("name\r\n北门\r\n".encode("gbk"), "its encoding is an older one"),
    "doubled": ("name,area,Area\nGate,A,B\n", 'column C: "area" is also the heading of column B'),
    "no names": ("area\nA\n", 'no column is headed "name" or "id"'),
    "commas": ("name\nGate\nDoor, north\n", "Row 3, column B: .* comma"),
    "ruled line": ("name\n-----\nGate\n", "Row 2, column name: it is only punctuation"),
    "open quote": ('name\nGate\n"Door\nRoof\n', "Row 3 has a double quote"),
    "xls": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), r"old Excel file \(.xls\)"),
    "cut short": (workbook(HEADER, CAFE)[:900], "damaged"),
    "no value": (workbook(["name", "area"], ["Gate", "=A2"]), "Row 2, column area: its formula was never"),
    "failed formula": (workbook(["name"], ["#REF!"]), "its formula has failed"),
    "date": (workbook(["name"], [], [date(2026, 1, 2)]), "Row 3, column name: .* made a date of it"),
    "date as threshold": (workbook(["name", "threshold"], ["Gate", date(2026, 1, 2)]), "made a date"),
    "two lists": (workbook(HEADER, CAFE, Old=[HEADER, NORTH]), r'Several sheets .*\("Old", "Sheet"\)'),
    "large": (b"name\n" + b"x" * 2**21, "over 2 MB"),
    "long": ("name\n" + "x\n" * 5001, "more than 5,000 rows"),
    "formatted far down": (
        with_xml_replaced(
            workbook(HEADER, CAFE), b"</sheetData>", b'<row s="1"/>' * 500_000 + b"</sheetData>"
        ),
        "more than 30,000 rows, counting empty ones",
    ),
    "one long cell many times": (workbook(["name"], *[["x" * 30_000] * 90] * 3), "far more than a list"),
    "a cell that unfolds": (
        with_xml_replaced(workbook(HEADER, CAFE), b"</sheetData>", b"</sheetData>" + b"<a/>" * 2_500_000),
        "far more than a list",
    ),
    "large unzipped": (with_xml_replaced(workbook(HEADER), b"<sheetData>", b" " * 11 * 2**20), "unzipped"),
}


@pytest.mark.parametrize("how", SAME)
def test_each_way_of_saving_gives_the_same(tmp_path, how):
    site = Importer(tmp_path, sites.device()).run(SAME[how])
    assert [(each.name, each.device, each.source, each.threshold) for each in site.checkpoints] == [
        ("Café Door", "box", "1", 90 * 60_000),
        ("北门", "box", "007", 25 * 3_600_000),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["A", "Gate, north", "ประตูหน้า", "البوابة", "🚪 #1 ★", "Ворота", "北门"])
def test_a_short_list_is_read_in_any_script(tmp_path, name, encoding):
    site = Importer(tmp_path).run(f'name\n"{name}"'.encode(encoding))
    assert [point.name for point in site.checkpoints] == [name]


@pytest.mark.parametrize("how", REFUSED)
def test_a_refusal_names_its_cause(tmp_path, how):
    content, words = REFUSED[how]
    with pytest.raises(Refusal, match=words):
        Importer(tmp_path, sites.device()).plan(content)


def test_one_of_several_sheets_can_be_chosen(tmp_path):
    site = Importer(tmp_path, sites.device()).run(workbook(HEADER, CAFE, Old=[HEADER, NORTH]), sheet="old")
    assert [point.name for point in site.checkpoints] == ["北门"]


@pytest.mark.parametrize(
    ("value", "format", "shown"),
    [
        (1.1, "0.00", "1.10"),
        (7, '"CP-"000', "CP-007"),
        (2.5, "0", "3"),
        (90, r"0\ \m\i\n", "90 min"),
        (12, "#,##0_);[Red](#,##0)", "12"),
        (1.25, "General", "1.25"),
        (1200, "#,##0", None),
        (0.5, "0%", None),
        (1e30, "0", None),
        (-7, "000", None),
        (-1, "General", "-1"),
        (7, '"[a]"0', "[a]7"),
        (1.5, "# ?/?", None),
        ("A", '"Block "@', "Block A"),
        ("A", "0.00", "A"),
    ],
)
def test_a_cell_is_taken_as_it_is_shown_or_refused(value, format, shown):
    cell = (shown_text if isinstance(value, str) else shown_number)(value, format)
    assert cell == shown if shown else isinstance(cell, Unreadable)
