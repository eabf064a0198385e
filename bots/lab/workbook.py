"""The rows of an xlsx workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date
from itertools import islice
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from bots.lab.columns import HEADER_WITHIN, likeness
from bots.lab.records import BadRecords, Report
from bots.lab.settings import LabSettings
from bots.lab.table import Row

_MOST_CELLS = 20_000_000
_ROW = re.compile(rb'row r="(\d{1,9})"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})\d+"(?: s="(\d+)")?[^>/]*>')
_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError),
    *(KeyError, EOFError, RuntimeError, ValueError),
)


def read_workbook(data: bytes, settings: LabSettings, report: Report) -> Iterator[Row]:
    """The rows of the one visible sheet that has orders."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_size(sum(part.file_size for part in archive.infolist()), settings, " unpacked")
        padded_styles = _padded_styles(archive)
        paths = _sheet_paths(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = []
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible and "chartsheet" not in paths[about.name]:
                zeros = _survey(archive, paths[about.name], padded_styles)
                sheet = book.get_sheet_by_name(about.name)
                top = (cells for _, cells in islice(_rows(sheet, {}), 4 * HEADER_WITHIN))
                sheets.append((likeness(top, settings.columns), sheet, zeros))
        score, sheet, zeros = max(sheets, key=lambda found: found[0])
    except _DAMAGE:
        raise BadRecords(
            "The file is not a complete xlsx workbook. It may be half written: export it again."
        ) from None
    rivals = [other.name for its, other, _ in sheets if its == score]
    if len(rivals) > 1 and score > 2:
        raise BadRecords(
            "More than one sheet looks like the orders. Hide or remove the others.",
            f"They are {', '.join(map(repr, rivals))}.",
        )
    report.form = f"xlsx, sheet {sheet.name!r}"
    return _rows(sheet, zeros)


def check_size(size: int, settings: LabSettings, state: str = "") -> None:
    if size > settings.max_megabytes * 1e6:
        raise BadRecords(
            f"The file is {size / 1e6:,.1f} MB{state}, and the limit is "
            f"{settings.max_megabytes:g} MB. Export fewer rows, or raise max_megabytes in "
            "bots.toml under [lab]."
        )


def _rows(sheet: CalamineSheet, zeros: dict[int, int]) -> Iterator[Row]:
    if sheet.start is None:
        return
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = [value if isinstance(value, str) else _text(value) for value in values]
        for column, width in zeros.items():
            at = column - sheet.start[1]
            if 0 <= at < len(cells) and isinstance(values[at], int | float):
                cells[at] = cells[at].zfill(width)
        yield number, cells


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.isoformat()[:10] if isinstance(value, date) else str(value)


def _survey(archive: zipfile.ZipFile, path: str, padded: dict[bytes, int]) -> dict[int, int]:
    """Refuse a sheet that is too sparse to load, and find the columns shown with leading zeros.

    Calamine allocates the whole rectangle, and aborts the process when it cannot: one stray cell
    in the far corner of a tiny file is enough. It does not report number formats either.
    """
    last_row, cells = 0, set()
    with archive.open(path) as sheet:
        while chunk := sheet.read(1 << 20) + sheet.readline(1 << 10):
            if filled := _FILLED_CELL.findall(chunk):
                cells.update(filled)
                last_row = max([last_row, *map(int, _ROW.findall(chunk))])
    columns = {letters: _column(letters) for letters, _ in cells}
    if last_row * (max(columns.values(), default=0) + 1) > _MOST_CELLS:
        raise BadRecords(
            f"A sheet spans more than {_MOST_CELLS:,} cells. "
            "Delete the rows and columns beyond the table, or save it as CSV."
        )
    return {columns[letters]: padded[style] for letters, style in cells if style in padded}


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1


def _padded_styles(archive: zipfile.ZipFile) -> dict[bytes, int]:
    """The width of each cell style whose format is like 000000."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    widths = {
        form.get("numFmtId"): len(code)
        for form in styles.iterfind("{*}numFmts/*")
        if set(code := form.get("formatCode", "")) == {"0"}
    }
    return {
        b"%d" % at: widths[style.get("numFmtId")]
        for at, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        if style.get("numFmtId") in widths
    }


def _sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.attrib["Target"].removeprefix("/xl/") for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    return {
        sheet.attrib["name"]: "xl/" + targets[link]
        for sheet in sheets
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }
