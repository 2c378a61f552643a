"""XLSX, XLS and ODS workbooks."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlrd import XLRDError
from xlrd.compdoc import CompDocError

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.sheets import limits, ods, xls, xlsx
from gradcast.sheets.cells import text_of
from gradcast.sheets.grid import Grid, build_grid
from gradcast.sheets.unpacking import check_parts

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    CalamineError,
    XLRDError,
    CompDocError,
    zipfile.BadZipFile,
    zlib.error,
    ParseError,
    EOFError,
    # The zip and XLS libraries trust what they read, and so fail in all these ways too.
    *(ArithmeticError, AssertionError, LookupError, RuntimeError, ValueError, struct.error),
)
# The grid keys a dict by cell: there True equals 1, and an error cannot be a key at all.
_NO_KEYS = {bool, CellError}


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


def read_workbook(data: bytes, only: str = "") -> Iterator[tuple[str, Grid]]:
    """Each visible sheet with its name, or only the one that is named."""
    with _damage_explained():
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(_ZIP) else None
        ods_sheets = None
        if archive:
            check_parts(archive)
            if "content.xml" in archive.namelist():
                ods_sheets = ods.survey(archive)
        else:
            xls.survey(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = _chosen_sheets(book, only)
        xlsx_sheets = xlsx.survey(archive, names) if archive and ods_sheets is None else {}
        cells = 0
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=ods_sheets is None)
            grid = build_grid(_rows(sheet))
            cells += grid.codes.size
            limits.check_all_sheets(cells)
            if ods_sheets is None:
                merges = sheet.merged_cell_ranges
            else:
                merges = ods_sheets[name].merges
                grid.put(ods_sheets[name].shown)
            del sheet
            if archive and name in xlsx_sheets:
                part, formulas = xlsx_sheets[name]
                grid.put(xlsx.as_shown(archive, part, grid) + formulas)
            elif not archive:
                grid.put(xls.as_shown(data, name))
            for (top, left), (bottom, _) in merges:
                grid.fill_down(top, bottom, left)
            yield name, grid


def _chosen_sheets(book: CalamineWorkbook, only: str) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if not only:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    chosen = [name for name in names if name.strip().casefold() == only.strip().casefold()]
    if not chosen:
        raise RefusalError(
            Phrase(
                "There is no sheet “%(only)s”. The sheets are: %(names)s.",
                only=only,
                names=", ".join(names),
            )
        )
    return chosen[:1]


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """Rows from cell A1 on, so that positions match what the user sees."""
    if sheet.start is None or sheet.end is None:
        return
    limits.check_shape(sheet.end[0] + 1, sheet.end[1] + 1)
    row: list[Any]
    for row in sheet.iter_rows(preserve_errors=True):
        if not _NO_KEYS.isdisjoint(map(type, row)):
            row = [text_of(cell) for cell in row]
        yield list(chain(repeat("", sheet.start[1]), row)) if sheet.start[1] else row


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise RefusalError(
            Phrase("The workbook has a password. Save a copy without one.")
        ) from None
    except BaseException as error:
        # The reader is written in Rust, and its panics are no Exception.
        if isinstance(error, _DAMAGE) or type(error).__name__ == "PanicException":
            raise RefusalError(
                Phrase(
                    "The file is damaged, or is not a workbook. Open it in Excel or "
                    "LibreOffice and save it again as XLSX."
                )
            ) from None
        raise
