"""What has to be read from an XLSX file's own XML, because the workbook reader does not say."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

from gradcast.sheets import limits
from gradcast.sheets.cells import column_position
from gradcast.sheets.grid import Grid

_CHUNK_BYTES = 1 << 22
_FILLED_BEYOND_Z = re.compile(rb' r="([A-Z]{2,})\d+"[^>/]*>')
_FILLED = re.compile(rb' r="[A-Z]+(\d+)"[^>/]*>')
_NUMBER_CELL = re.compile(rb' r="([A-Z]+)(\d+)" s="(\d+)"(?: t="n")?>')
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


def check_extent(archive: ZipFile, part: str) -> None:
    """Refuse before reading: the reader allocates every cell up to the farthest filled one."""
    rows, columns = 0, 26
    for chunk in _chunks(archive, part):
        for letters in set(_FILLED_BEYOND_Z.findall(chunk)):
            columns = max(columns, column_position(letters.decode()) + 1)
        last_filled = _FILLED.findall(chunk[-100_000:]) or _FILLED.findall(chunk)
        rows = max(rows, *map(int, last_filled), 0)
        limits.check_shape(rows, columns)


def restore_leading_zeros(archive: ZipFile, part: str, grid: Grid) -> None:
    """Read 17 under the number format 000000 as the 000017 that the user sees."""
    digits_by_style = _zero_padded_styles(archive)
    if not digits_by_style:
        return
    rows, columns, texts = [], [], []
    for chunk in _chunks(archive, part):
        for letters, number, style in _NUMBER_CELL.findall(chunk):
            row, column = int(number) - 1, column_position(letters.decode())
            inside = row < grid.codes.shape[0] and column < grid.codes.shape[1]
            text = grid.texts[grid.codes[row, column]] if inside else ""
            if int(style) in digits_by_style and text.isdigit():
                rows.append(row)
                columns.append(column)
                texts.append(text.zfill(digits_by_style[int(style)]))
    grid.put(rows, columns, texts)


def _zero_padded_styles(archive: ZipFile) -> dict[int, int]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    digits = {
        each.get("numFmtId"): len(each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if re.fullmatch("0{2,}", each.get("formatCode", ""))
    }
    return {
        position: digits[style.get("numFmtId")]
        for position, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in digits
    }


def _chunks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """The part in pieces that never cut a tag in two."""
    rest = b""
    with archive.open(part) as stream:
        while block := stream.read(_CHUNK_BYTES):
            whole, _, unfinished = (rest + block).rpartition(b"<")
            rest = b"<" + unfinished[:_CHUNK_BYTES]
            yield whole
