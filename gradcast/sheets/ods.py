"""What has to be read from an ODS file's own XML: merged cells, formats and its true size."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from gradcast.sheets import limits
from gradcast.sheets.cells import as_percentage
from gradcast.sheets.grid import Cell

Merge = tuple[tuple[int, int], tuple[int, int]]
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_PADDED_OR_ERROR = re.compile(r"0\d+|#[A-Z/0]+[!?]")


@dataclass
class Survey:
    merges: list[Merge] = field(default_factory=list)
    # Cells that show something other than their value: 000017, 88.5% or #DIV/0!.
    shown: list[Cell] = field(default_factory=list)
    # Characters that the file stands for, and does not hold.
    unfolded: int = 0


def survey(archive: ZipFile) -> dict[str, Survey]:
    """Each sheet by name. Refuses a sheet whose repeats unfold past the limits."""
    by_sheet: dict[str, Survey] = defaultdict(Survey)
    sheet = Survey()
    row = filled_rows = widest = cells = unfolded = 0
    with archive.open("content.xml") as stream:
        for _, element in iterparse(stream):
            if element.tag == f"{_TABLE}table-row":
                rows = range(row, row + _count(element, "number-rows-repeated"))
                if width := _survey_row(element, rows, sheet):
                    filled_rows, widest = rows.stop, max(widest, width)
                    limits.check_shape(filled_rows, widest)
                    sheet.unfolded += _spaces(element)
                    limits.check_unpacked_size(unfolded + sheet.unfolded)
                row = rows.stop
                element.clear()
            elif element.tag == f"{_TABLE}table":
                by_sheet[element.get(f"{_TABLE}name", "")] = sheet
                cells, unfolded = cells + filled_rows * widest, unfolded + sheet.unfolded
                limits.check_all_sheets(cells)
                sheet, row, filled_rows, widest = Survey(), 0, 0, 0
    return by_sheet


def _survey_row(element: Element, rows: range, sheet: Survey) -> int:
    """Note what starts in this row, and return how far it is filled."""
    column = filled = 0
    for cell in element:
        if (spanned := _count(cell, "number-rows-spanned")) > 1:
            sheet.merges.append(((rows.start, column), (rows.start + spanned - 1, column)))
        columns = range(column, column + _count(cell, "number-columns-repeated"))
        column = columns.stop
        if len(cell) or any(name.endswith("value-type") for name in cell.attrib):
            filled = column
            if (copies := len(rows) * len(columns)) > 1:
                sheet.unfolded += copies * (sum(map(len, cell.itertext())) + _spaces(cell))
            if text := _shown_otherwise(cell):
                limits.check_shape(rows.stop, filled)
                sheet.shown += product(rows, columns, [text])
    return filled


def _spaces(element: Element) -> int:
    """A run of spaces is stored as its length."""
    runs = [_count(each, "c", _TEXT) for each in element.iter(f"{_TEXT}s")]
    limits.check_cell_length(max(runs, default=0))
    return sum(runs)


def _shown_otherwise(cell: Element) -> str:
    kind, value = cell.get(f"{_OFFICE}value-type"), cell.get(f"{_OFFICE}value", "")
    if kind == "percentage" and re.fullmatch(r"-?\d+(\.\d+)?", value):
        return as_percentage(value)
    if kind == "float" or (kind and f"{_TABLE}formula" in cell.attrib):
        text = "".join(cell.itertext())
        return text if _PADDED_OR_ERROR.fullmatch(text) else ""
    return ""


def _count(element: Element, attribute: str, namespace: str = _TABLE) -> int:
    text = element.get(namespace + attribute, "1")
    return int(text[:18]) if text.isdecimal() else 1
