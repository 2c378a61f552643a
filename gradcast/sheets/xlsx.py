"""What has to be read from an XLSX file's own XML, because the workbook reader does not say."""

import re
from collections.abc import Iterator
from html import unescape
from xml.etree import ElementTree
from zipfile import ZipFile

from gradcast.sheets import limits
from gradcast.sheets.cells import TELLING_FORMAT, UNCALCULATED, clean, column_position, under_format
from gradcast.sheets.grid import Cell, Grid
from gradcast.sheets.unpacking import BLOCK_BYTES, blocks_of

_FILLED_BEYOND_Z = re.compile(rb""" r=["']([A-Z]{2,9})\d+["'][^<>/]{0,200}>""")
_FILLED = re.compile(rb""" r=["'][A-Z]+(\d{1,20})["'][^<>/]{0,200}>""")
_NUMBER_CELL = re.compile(rb' r="([A-Z]{1,3})([1-9]\d{0,8})" s="(\d{1,9})"(?: t="n")?>')
_UNCALCULATED = re.compile(
    rb' r="([A-Z]{1,3})([1-9]\d{0,8})"(?: s="\d+")?(?: t="n")?>'
    rb"<f>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>"
)
_BUILT_IN_PERCENTAGES = {"9": "0%", "10": "0.00%"}
_WORKBOOK = "xl/workbook.xml"


def survey(archive: ZipFile, names: list[str]) -> dict[str, tuple[str, list[Cell]]]:
    """For each of these sheets, its part of the archive and its formulas that have no result."""
    parts, sheets, cells = _sheet_parts(archive), {}, 0
    for name in names if parts else ():
        formulas, span = _survey_sheet(archive, parts[name])
        sheets[name], cells = (parts[name], formulas), cells + span
        limits.check_all_sheets(cells)
    return sheets


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    if _WORKBOOK not in archive.namelist():
        return {}
    targets = {
        link.get("Id"): link.get("Target", "")
        for link in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    return {
        sheet.get("name", ""): target[1:] if target.startswith("/") else f"xl/{target}"
        for sheet in ElementTree.fromstring(archive.read(_WORKBOOK)).iterfind(".//{*}sheet")
        for attribute, link in sheet.attrib.items()
        if attribute.endswith("}id") and (target := targets.get(link))
    }


def _survey_sheet(archive: ZipFile, part: str) -> tuple[list[Cell], int]:
    """The formulas that have no saved result, which the reader would take for blanks; and how
    many cells the sheet spans at least.

    Refuses a sheet past the limits: the reader allocates every cell up to the farthest filled one.
    """
    rows, columns = 0, 1
    formulas = []
    for chunk in _chunks(archive, part):
        for letters in set(_FILLED_BEYOND_Z.findall(chunk)):
            columns = max(columns, column_position(letters.decode()) + 1)
        last_filled = _FILLED.findall(chunk[-100_000:]) or _FILLED.findall(chunk)
        rows = max(rows, *map(int, last_filled), 0)
        limits.check_shape(rows, max(columns, 26))
        for letters, number, formula in _UNCALCULATED.findall(chunk) if b"</f>" in chunk else ():
            literal = re.fullmatch(r'"([^"]*)"', unescape(formula.decode(errors="replace")))
            text = clean(literal[1]) if literal else UNCALCULATED
            formulas.append((int(number) - 1, column_position(letters.decode()), text))
    return formulas, rows * columns


def as_shown(archive: ZipFile, part: str, grid: Grid) -> list[Cell]:
    """The numbers that a format makes into something else."""
    formats = _telling_formats(archive)
    cells = []
    for chunk in _chunks(archive, part) if formats else ():
        for letters, number, style in _NUMBER_CELL.findall(chunk):
            if (code := formats.get(int(style))) is None:
                continue
            row, column = int(number) - 1, column_position(letters.decode())
            inside = row < grid.codes.shape[0] and column < grid.codes.shape[1]
            if inside:
                cells.append((row, column, under_format(grid.texts[grid.codes[row, column]], code)))
    return cells


def _telling_formats(archive: ZipFile) -> dict[int, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN_PERCENTAGES | {
        each.get("numFmtId", ""): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return {
        position: code
        for position, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if TELLING_FORMAT.fullmatch(code := codes.get(style.get("numFmtId", ""), ""))
    }


def _chunks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """The part in pieces that never cut a cell in two."""
    rest = b""
    for block in blocks_of(archive, part):
        whole, start, unfinished = (rest + block).rpartition(b"<c ")
        rest = start + unfinished if start and len(unfinished) < BLOCK_BYTES else b""
        yield whole if rest else whole + start + unfinished
    yield rest
