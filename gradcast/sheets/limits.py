"""The largest files that are read. docs/importing.md states them."""

from gradcast.errors import RefusalError

MAX_BYTES = 300 * 2**20
MAX_UNPACKED_BYTES = 1536 * 2**20
MAX_ROWS = 2_500_000
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000
MAX_CELL_LENGTH = 10_000

_SPLIT = "Split it into smaller files and import them one after another."
TOO_MANY_BYTES = f"The file is larger than the limit of {MAX_BYTES >> 20} MB. {_SPLIT}"
TOO_MANY_UNPACKED_BYTES = (
    f"The workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20:,} MB. {_SPLIT}"
)
CELL_TOO_LONG = f"has a cell longer than the limit of {MAX_CELL_LENGTH:,} characters"


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise RefusalError(TOO_MANY_BYTES)


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise RefusalError(
            f"The sheet has more than the limit of {MAX_COLUMNS:,} columns. "
            "Delete the columns that are not needed, and any stray cell far to the right."
        )
    if rows > MAX_ROWS:
        raise RefusalError(f"The sheet has more than the limit of {MAX_ROWS:,} rows. {_SPLIT}")
    if rows * columns > MAX_CELLS:
        raise RefusalError(
            f"The sheet spans more than the limit of {MAX_CELLS:,} cells. {_SPLIT} "
            "If it is small, delete any stray cell far from the table."
        )
