"""What has to be read from an XLSX file's own XML, because the workbook reader does not say."""

import re
from collections.abc import Iterator
from html import unescape
from xml.etree import ElementTree
from zipfile import ZipFile

from gradcast.sheets import limits
from gradcast.sheets.cells import TELLING_FORMAT, UNCALCULATED, clean, column_position, under_format
from gradcast.sheets.grid import Cell, Grid

_CHUNK_BYTES = 1 << 22
_FILLED_BEYOND_Z = re.compile(rb' r="([A-Z]{2,})\d+"[^>/]*>')
_FILLED = re.compile(rb' r="[A-Z]+(\d+)"[^>/]*>')
_NUMBER_CELL = re.compile(rb' r="([A-Z]+)(\d+)" s="(\d+)"(?: t="n")?>')
_UNCALCULATED = re.compile(
    rb' r="([A-Z]+)(\d+)"(?: s="\d+")?(?: t="n")?><f>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>'
)
_BUILT_IN_PERCENTAGES = {"9": "0%", "10": "0.00%"}
_WORKBOOK = "xl/workbook.xml"


def sheet_part(archive: ZipFile, name: str) -> str | None:
    """Where in the archive the sheet is."""
    if _WORKBOOK not in archive.namelist():
        return None
    targets = {
        link.get("Id"): link.get("Target", "")
        for link in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    for sheet in ElementTree.fromstring(archive.read(_WORKBOOK)).iterfind(".//{*}sheet"):
        if sheet.get("name") == name:
            target = next(targets[v] for k, v in sheet.attrib.items() if k.endswith("}id"))
            return target[1:] if target.startswith("/") else f"xl/{target}"
    return None


def survey(archive: ZipFile, part: str) -> list[Cell]:
    """The formulas that have no saved result, which the reader would take for blanks.

    Refuses a sheet past the limits: the reader allocates every cell up to the farthest filled one.
    """
    rows, columns = 0, 26
    formulas = []
    for chunk in _chunks(archive, part):
        for letters in set(_FILLED_BEYOND_Z.findall(chunk)):
            columns = max(columns, column_position(letters.decode()) + 1)
        last_filled = _FILLED.findall(chunk[-100_000:]) or _FILLED.findall(chunk)
        rows = max(rows, *map(int, last_filled), 0)
        limits.check_shape(rows, columns)
        for letters, number, formula in _UNCALCULATED.findall(chunk) if b"</f>" in chunk else ():
            literal = re.fullmatch(r'"([^"]*)"', unescape(formula.decode(errors="replace")))
            text = clean(literal[1]) if literal else UNCALCULATED
            formulas.append((int(number) - 1, column_position(letters.decode()), text))
    return formulas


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
    with archive.open(part) as stream:
        while block := stream.read(_CHUNK_BYTES):
            whole, start, unfinished = (rest + block).rpartition(b"<c ")
            rest = start + unfinished if start and len(unfinished) < _CHUNK_BYTES else b""
            yield whole if rest else whole + start + unfinished
    yield rest
