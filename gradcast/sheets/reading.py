"""From a file's bytes to the one table that it is meant to hold."""

from collections.abc import Iterable
from dataclasses import dataclass

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.sheets import limits
from gradcast.sheets.delimited import read_delimited
from gradcast.sheets.grid import Grid
from gradcast.sheets.header import HeaderScore, find_header
from gradcast.sheets.table import Table, table_below
from gradcast.sheets.workbooks import is_workbook, read_workbook

# Another sheet whose header scores this share of the best one's may be the one that is meant.
_RIVAL_SHARE = 0.7


class WhichSheetError(RefusalError):
    def __init__(self, names: list[str]) -> None:
        self.names = names
        super().__init__(
            Phrase(
                "Several sheets hold such a table: %(names)s. Choose one (--sheet), and "
                "import the others in turn.",
                names=[f"“{name}”" for name in names],
            )
        )


@dataclass
class Reading:
    table: Table
    sheet: str
    sheets: list[str]


@dataclass
class _Candidate:
    name: str
    grid: Grid
    header_row: int
    score: int

    @property
    def has_rows(self) -> bool:
        return bool(self.grid.codes[self.header_row + 1 :].any())


def read_grids(data: bytes, sheet: str = "") -> Iterable[tuple[str, Grid]]:
    """Each sheet with its name, or the one that is named."""
    limits.check_size(len(data))
    return read_workbook(data, sheet) if is_workbook(data) else [("", read_delimited(data))]


def read_table(data: bytes, score: HeaderScore, sheet: str = "", *, plain: bool = False) -> Reading:
    """Read the sheet that is named, or else the one whose header `score` likes best.

    A `plain` table may hold any words, so its header is one row and only its foot has totals.
    """
    candidates = [
        _Candidate(name, grid, *find_header(grid, score))
        for name, grid in read_grids(data, sheet)
        if grid.codes.any()
    ]
    if not candidates:
        raise RefusalError(
            Phrase("The sheet “%(sheet)s” is empty.", sheet=sheet)
            if sheet
            else Phrase("The file is empty.")
        )

    top_score = max(each.score for each in candidates)
    rivals = [each for each in candidates if each.score >= top_score * _RIVAL_SHARE]
    rivals = [each for each in rivals if each.has_rows] or rivals[:1]
    if len(rivals) > 1:
        raise WhichSheetError([each.name for each in rivals])

    chosen = rivals[0]
    table = table_below(chosen.grid, chosen.header_row, (lambda row: 0) if plain else score, plain)
    if others := [f"“{each.name}”" for each in candidates if each is not chosen]:
        table.notes.insert(
            0,
            Phrase(
                "Read the sheet “%(name)s”, and not %(others)s.",
                name=chosen.name,
                others=", ".join(others),
            ),
        )
    return Reading(table, chosen.name, [each.name for each in candidates if each.name])
