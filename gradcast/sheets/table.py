"""The table that a sheet holds: named columns, and only the rows that are records."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from django.utils.translation import gettext_noop
from numpy.typing import NDArray

from gradcast.phrases import Phrase
from gradcast.sheets.cells import column_letters
from gradcast.sheets.grid import Grid
from gradcast.sheets.header import HeaderScore, whole_header
from gradcast.sheets.non_records import only_at_the_foot, rows_to_skip

_ROWS_NAMED = 8
# For each kind of row that is no record: the note for one, and for several.
_SKIPPED = {
    "empty row": (
        gettext_noop("Skipped 1 empty row: %(rows)s."),
        gettext_noop("Skipped %(count)s empty rows: %(rows)s."),
    ),
    "repeated header": (
        gettext_noop("Skipped 1 repeated header: %(rows)s."),
        gettext_noop("Skipped %(count)s repeated headers: %(rows)s."),
    ),
    "total": (
        gettext_noop("Skipped 1 total: %(rows)s."),
        gettext_noop("Skipped %(count)s totals: %(rows)s."),
    ),
    "note row": (
        gettext_noop("Skipped 1 note row: %(rows)s."),
        gettext_noop("Skipped %(count)s note rows: %(rows)s."),
    ),
    "heading": (
        gettext_noop("Skipped 1 heading: %(rows)s."),
        gettext_noop("Skipped %(count)s headings: %(rows)s."),
    ),
}


@dataclass
class Table:
    headers: list[str]
    codes: NDArray[np.int32]
    texts: list[str]
    row_numbers: NDArray[np.intp]
    # Rows with more cells than the header has: an unquoted separator has shifted them.
    overlong: NDArray[np.bool_]
    unnamed: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def column(self, header: str) -> tuple[NDArray[np.intp], list[str]]:
        """The column's distinct texts, and for each row the position of its text among them."""
        positions, codes = pd.factorize(self.codes[:, self.headers.index(header)])
        return positions, [self.texts[code] for code in codes]

    def cells(self, header: str) -> NDArray[np.object_]:
        positions, texts = self.column(header)
        return np.array(texts, dtype=object)[positions]


def table_below(grid: Grid, header_row: int, score: HeaderScore, plain: bool) -> Table:
    header = whole_header(grid, header_row, score)
    names, header_width = header.names, int(grid.widths[header.rows].max())
    body = grid.codes[header.rows.stop :]
    numbers = np.arange(len(body)) + header.rows.stop + 1

    skipped = rows_to_skip(grid, header, score)
    if plain:
        skipped = only_at_the_foot(skipped, body)
    notes = list(grid.notes)
    if titles := int(grid.codes[: header.rows.start].any(axis=1).sum()):
        notes.append(
            Phrase("Skipped 1 title row above the header.")
            if titles == 1
            else Phrase("Skipped %(titles)s title rows above the header.", titles=f"{titles:,}")
        )
    if len(header.rows) > 1:
        notes.append(
            Phrase("The header is in %(rows)s.", rows=name_rows(np.array(header.rows) + 1))
        )
    keep = np.ones(len(body), dtype=bool)
    for what, rows in skipped.items():
        keep[rows] = False
        if len(rows):
            note = _SKIPPED[what][len(rows) > 1]
            notes.append(Phrase(note, count=f"{len(rows):,}", rows=name_rows(numbers[rows])))
    body = body[keep]

    used = [i for i in range(header_width) if names[i] or body[:, i].any()]
    headers = _distinct_headers([names[i] for i in used], used)
    return Table(
        headers=headers,
        codes=np.asfortranarray(body[:, used]),
        texts=grid.texts,
        row_numbers=numbers[keep],
        overlong=_overlong(body, grid.widths[header.rows.stop :][keep], header_width),
        unnamed={header for header, i in zip(headers, used, strict=True) if not names[i]},
        notes=notes,
    )


def name_rows(numbers: NDArray[np.intp] | list[int]) -> str:
    """Name the first few rows, and count the rest."""
    template, values = rows_wording(numbers)
    return Phrase(template, **values)


def rows_wording(numbers: NDArray[np.intp] | list[int]) -> tuple[str, dict[str, str]]:
    """What `name_rows` says, as an untranslated template and its values."""
    values = {"rows": ", ".join(map(str, numbers[:_ROWS_NAMED]))}
    if len(numbers) > _ROWS_NAMED:
        more = f"{len(numbers) - _ROWS_NAMED:,}"
        return gettext_noop("rows %(rows)s and %(more)s more"), values | {"more": more}
    return gettext_noop("rows %(rows)s") if len(numbers) > 1 else gettext_noop(
        "row %(rows)s"
    ), values


def _overlong(body: NDArray[np.int32], widths: NDArray[np.int32], width: int) -> NDArray[np.bool_]:
    spills = np.count_nonzero(body[:, width:], axis=1) > 0
    # Where rows are as wide as the header, a wider one has shifted even if its last cell is blank.
    is_regular = np.count_nonzero(widths == width) * 2 >= len(widths)
    return np.asarray(spills | (is_regular & (widths > width)))


def _distinct_headers(names: list[str], positions: list[int]) -> list[str]:
    headers: list[str] = []
    for name, position in zip(names, positions, strict=True):
        letters = column_letters(position)
        if not name:
            name = f"Column {letters}"
        headers.append(f"{name} (column {letters})" if name in headers else name)
    return headers
