"""What the workbook reader does not say of an XLS file: its size, and its numbers' formats."""

import io
from struct import unpack_from

import xlrd
from xlrd import biffh
from xlrd.compdoc import CompDoc

from gradcast.sheets import limits
from gradcast.sheets.cells import TELLING_FORMAT, text_of, under_format
from gradcast.sheets.grid import Cell

# These records begin with their row and column.
_CELLS = {
    *(biffh.XL_BOOLERR, biffh.XL_FORMULA, biffh.XL_LABEL, biffh.XL_LABELSST),
    *(biffh.XL_MULRK, biffh.XL_NUMBER, biffh.XL_RK, biffh.XL_RSTRING),
}


def survey(data: bytes) -> None:
    """Refuse sheets past the limits: the reader allocates every cell of all, when it opens."""
    document = CompDoc(data, io.StringIO(), ignore_workbook_corruption=True)
    records = document.get_named_stream("Workbook") or document.get_named_stream("Book") or b""
    position = rows = columns = cells = 0
    while position + 8 <= len(records):
        kind, length, row, column = unpack_from("<4H", records, position)
        position += 4 + length
        if kind in _CELLS:
            rows, columns = max(rows, row + 1), max(columns, column + 1)
        elif kind == biffh.XL_FILEPASS:  # The rest is encrypted.
            return
        elif kind == biffh.XL_BOF:
            limits.check_shape(rows, columns)
            rows, columns, cells = 0, 0, cells + rows * columns
    limits.check_shape(rows, columns)
    limits.check_all_sheets(cells + rows * columns)


def as_shown(data: bytes, name: str) -> list[Cell]:
    """The numbers that a format makes into something else."""
    # Left to itself, the library prints its warnings on standard output.
    options = {"formatting_info": True, "on_demand": True, "logfile": io.StringIO()}
    with xlrd.open_workbook(file_contents=data, ignore_workbook_corruption=True, **options) as book:
        codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
        formats = {i: code for i, code in enumerate(codes) if TELLING_FORMAT.fullmatch(code)}
        rows = book.sheet_by_name(name).get_rows() if formats else ()
        return [
            (row, column, under_format(text_of(cell.value), formats[cell.xf_index]))
            for row, cells in enumerate(rows)
            for column, cell in enumerate(cells)
            if cell.ctype == xlrd.XL_CELL_NUMBER and cell.xf_index in formats
        ]
