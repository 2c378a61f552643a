"""What has to be read from an ODS file's own XML: its merged cells and its true size."""

from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from gradcast.sheets import limits

Merge = tuple[tuple[int, int], tuple[int, int]]
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def survey(archive: ZipFile) -> dict[str, list[Merge]]:
    """The merged ranges of each sheet. Refuses a sheet whose repeats unfold past the limits."""
    by_sheet: dict[str, list[Merge]] = {}
    merges: list[Merge] = []
    row = widest = 0
    with archive.open("content.xml") as stream:
        for _, element in iterparse(stream):
            if element.tag == f"{_TABLE}table-row":
                repeats = _count(element, "number-rows-repeated")
                if width := _survey_row(element, row, merges):
                    widest = max(widest, width)
                    limits.check_shape(row + repeats, widest)
                row += repeats
                element.clear()
            elif element.tag == f"{_TABLE}table":
                by_sheet[element.get(f"{_TABLE}name", "")] = merges
                merges, row, widest = [], 0, 0
    return by_sheet


def _survey_row(element: Element, row: int, merges: list[Merge]) -> int:
    """Note the merges that start in this row, and return how far it is filled."""
    column = filled = 0
    for cell in element:
        if (spanned := _count(cell, "number-rows-spanned")) > 1:
            merges.append(((row, column), (row + spanned - 1, column)))
        column += _count(cell, "number-columns-repeated")
        if len(cell) or any(name.endswith("value-type") for name in cell.attrib):
            filled = column
    return filled


def _count(element: Element, attribute: str) -> int:
    text = element.get(_TABLE + attribute, "1")
    return int(text) if text.isdecimal() else 1
