"""The largest files that are read. docs/importing.md states them."""

from django.utils.functional import lazy

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase

MAX_BYTES = 300 * 2**20
MAX_UNPACKED_BYTES = 1536 * 2**20
MAX_ROWS = 2_500_000
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000
MAX_CELL_LENGTH = 32_767
MAX_ROW_LENGTH = 2_000_000
# Parsed, a workbook's list of sheets and its styles take many times their size.
MAX_DESCRIPTION_BYTES = 32 * 2**20


def _too_many_bytes() -> str:
    return Phrase(
        "The file is larger than the limit of %(most)s MB. %(advice)s",
        most=MAX_BYTES >> 20,
        advice=_split(),
    )


TOO_MANY_BYTES = lazy(_too_many_bytes, str)()


def _split() -> str:
    return Phrase("Split it into smaller files and import them one after another.")


def cell_too_long(row: int) -> str:
    return Phrase(
        "Row %(row)s has a cell longer than the limit of %(most)s characters.",
        row=int(row),
        most=f"{MAX_CELL_LENGTH:,}",
    )


def check_cell_length(length: int) -> None:
    """For a cell whose row is not known."""
    if length > MAX_CELL_LENGTH:
        raise RefusalError(
            Phrase(
                "A cell is longer than the limit of %(most)s characters. Shorten it.",
                most=f"{MAX_CELL_LENGTH:,}",
            )
        )


def row_too_long(row: int) -> str:
    return Phrase(
        "Row %(row)s is longer than the limit of %(most)s characters.",
        row=row,
        most=f"{MAX_ROW_LENGTH:,}",
    )


def check_description_size(size: int) -> None:
    if size > MAX_DESCRIPTION_BYTES:
        raise RefusalError(
            Phrase(
                "The workbook's styles or names take more than the limit of %(most)s MB. Save "
                "the sheet as CSV.",
                most=MAX_DESCRIPTION_BYTES >> 20,
            )
        )


def check_all_sheets(cells: int) -> None:
    if cells > MAX_CELLS:
        raise RefusalError(
            Phrase(
                "The sheets together span more than the limit of %(most)s cells. Delete those "
                "that are not needed.",
                most=f"{MAX_CELLS:,}",
            )
        )


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise RefusalError(
            Phrase(
                "The workbook unpacks to more than the limit of %(most)s MB. %(advice)s",
                most=f"{MAX_UNPACKED_BYTES >> 20:,}",
                advice=_split(),
            )
        )


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise RefusalError(_too_many_bytes())


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise RefusalError(
            Phrase(
                "The sheet has more than the limit of %(max_columns)s columns. Delete the "
                "columns that are not needed, and any stray cell far to the right.",
                max_columns=f"{MAX_COLUMNS:,}",
            )
        )
    if rows > MAX_ROWS:
        raise RefusalError(
            Phrase(
                "The sheet has more than the limit of %(max_rows)s rows. %(advice)s",
                max_rows=f"{MAX_ROWS:,}",
                advice=_split(),
            )
        )
    if rows * columns > MAX_CELLS:
        raise RefusalError(
            Phrase(
                "The sheet spans more than the limit of %(max_cells)s cells. %(advice)s If "
                "it is small, delete any stray cell far from the table.",
                max_cells=f"{MAX_CELLS:,}",
                advice=_split(),
            )
        )
