"""What the workbook reader does not say of an XLS file: the formats of its numbers."""

import io

import xlrd

from gradcast.sheets.cells import TELLING_FORMAT, text_of, under_format
from gradcast.sheets.grid import Cell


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
