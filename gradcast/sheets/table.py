"""Finding the table in a sheet: its header, and the rows that are not records."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gradcast.sheets.cells import column_letters
from gradcast.sheets.grid import BLANK, Grid

HeaderScore = Callable[[list[str]], int]
_HEADER_WITHIN_ROWS = 60
_ROWS_NAMED = 8

_TOTAL = re.compile(
    r"((grand |sub[- ]?)?totals?|sum|average|avg\.?|mean|count|overall|summe|gesamt|jumlah)"
    r"( (students|rows|records|graduates))?\s*([:：(（].*|[\d.,]+.*)?"
    r"|.{0,12}([合总小共]\s*计|汇总|平均分?|平均值|总人数)\s*([:：(（\d].*)?|共\s*\d+.*",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"(制表|填表|填报|审核|打印|导出|负责|经办|日期|说明|备注|数据来源|单位).{0,6}[:：].*|注\d?[:：].*"
    r"|(notes?|source|remarks?|date)\s*:.*|(generated|exported|printed|prepared|created)[ :].+"
    r"|page \d+.*|第\s*\d+\s*页.*|\(?\d+ (rows?|records?)\b.*|end of (report|file).*"
    r"|[#*].* .*|[-=_*]{3,}",
    re.IGNORECASE | re.DOTALL,
)
_FIGURE = re.compile(r"[-+\d.,%\s]+(人|名|条|个|项|students|rows|records)?|=.*|[-=_]+")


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


def find_header(grid: Grid, score: HeaderScore) -> tuple[int, int]:
    """The row that looks most like the header, and its score. No row is (-1, 0)."""
    filled = np.count_nonzero(grid.codes, axis=1)
    candidates = np.flatnonzero(filled)[:_HEADER_WITHIN_ROWS].tolist()
    if not candidates:
        return -1, 0
    # Among equals, a row as wide as the table beats a title that happens to hold a field's name.
    usual_width = np.median(filled[candidates])
    best = max(candidates, key=lambda row: (score(grid.row(row)), filled[row] >= usual_width, -row))
    return best, score(grid.row(best))


def table_below(grid: Grid, header_row: int, score: HeaderScore) -> Table:
    header_width = int(grid.widths[header_row])
    titles = {grid.codes[row].tobytes() for row in range(header_row) if grid.codes[row].any()}
    names, last_header_row = _header_names(grid, header_row, score)
    body = grid.codes[last_header_row + 1 :]
    numbers = np.arange(len(body)) + last_header_row + 2

    skipped = _rows_to_skip(grid, body, range(header_row, last_header_row + 1), titles)
    notes = [f"Skipped {_count(len(titles), 'title row')} above the header."] if titles else []
    keep = np.ones(len(body), dtype=bool)
    for what, rows in skipped.items():
        keep[rows] = False
        if len(rows):
            notes.append(f"Skipped {_count(len(rows), what)}: {name_rows(numbers[rows])}.")
    body = body[keep]

    used = [i for i in range(header_width) if names[i] or body[:, i].any()]
    headers = _distinct_headers([names[i] for i in used], used)
    return Table(
        headers=headers,
        codes=np.asfortranarray(body[:, used]),
        texts=grid.texts,
        row_numbers=numbers[keep],
        overlong=np.count_nonzero(body[:, header_width:], axis=1) > 0,
        unnamed={header for header, i in zip(headers, used, strict=True) if not names[i]},
        notes=notes,
    )


def name_rows(numbers: NDArray[np.intp]) -> str:
    """Name the first few rows, and count the rest."""
    shown = ", ".join(map(str, numbers[:_ROWS_NAMED]))
    more = f" and {len(numbers) - _ROWS_NAMED:,} more" if len(numbers) > _ROWS_NAMED else ""
    return f"row{'s' if len(numbers) > 1 else ''} {shown}{more}"


def _count(number: int, what: str) -> str:
    return f"{number:,} {what}{'s' if number != 1 else ''}"


def _header_names(grid: Grid, row: int, score: HeaderScore) -> tuple[list[str], int]:
    """The names, and the header's last row: merged cells can make it two or three rows tall."""
    names = grid.row(row)
    while row + 1 < len(grid.codes):
        below = grid.row(row + 1)
        carried_down = [a for a, b in zip(names, below, strict=True) if a and a == b]
        if not score(carried_down):
            break
        names = [b or a for a, b in zip(names, below, strict=True)]
        row += 1
    return [" ".join(name.split()) for name in names], row


def _distinct_headers(names: list[str], positions: list[int]) -> list[str]:
    headers: list[str] = []
    for name, position in zip(names, positions, strict=True):
        letters = column_letters(position)
        if not name:
            name = f"Column {letters}"
        headers.append(f"{name} (column {letters})" if name in headers else name)
    return headers


def _rows_to_skip(
    grid: Grid, body: NDArray[np.int32], header_rows: range, titles: set[bytes]
) -> dict[str, list[int]]:
    filled = body != BLANK
    has_cells = filled.any(axis=1)
    last_filled = np.flatnonzero(has_cells)[-1] if has_cells.any() else -1
    skipped: dict[str, list[int]] = {
        "empty row": np.flatnonzero(~has_cells).tolist(),
        "repeated header": [],
        "total": [],
        "note row": [],
    }
    if last_filled < 0:
        return skipped

    # Only a row whose first cell is suspect is looked at whole.
    first = body[np.arange(len(body)), filled.argmax(axis=1)]
    above = grid.codes[: header_rows.stop]
    seen_above = {grid.texts[code].casefold() for code in np.unique(above)} - {""}
    suspects = [
        code
        for code in np.unique(first).tolist()
        if (text := grid.texts[code]).casefold() in seen_above
        or (not text.isdigit() and (_TOTAL.fullmatch(text) or _NOTE.fullmatch(text)))
    ]
    headers = [[text.casefold() for text in grid.row(row)] for row in header_rows]
    for row in np.flatnonzero(np.isin(first, suspects)).tolist():
        cells = [grid.texts[code] for code in body[row]]
        lead, *others = filter(None, cells)
        if [text.casefold() for text in cells] in headers:
            skipped["repeated header"].append(row)
        elif _TOTAL.fullmatch(lead) and all(
            _FIGURE.fullmatch(text) or _TOTAL.fullmatch(text) for text in others
        ):
            skipped["total"].append(row)
        elif body[row].tobytes() in titles or (
            _NOTE.fullmatch(lead) and len(others) < max(1, min(3, len(cells) - 1))
        ):
            skipped["note row"].append(row)
    return skipped
