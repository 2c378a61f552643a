"""A sheet in memory: each distinct text once, and a matrix of numbers that point at them.

Files repeat themselves (a million grades hold a few thousand distinct texts), so everything
after this step works on distinct texts and integer arrays.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.sheets import limits
from gradcast.sheets.cells import clean, text_of

# Row, column and text.
Cell = tuple[int, int, str]
BLANK = 0
_ROWS_BETWEEN_CHECKS = 2_000


@dataclass
class Grid:
    codes: NDArray[np.int32]
    texts: list[str]
    # How many cells each row was written with. Only delimited text has rows that differ.
    widths: NDArray[np.int32]
    notes: list[str] = field(default_factory=list)

    def row(self, position: int) -> list[str]:
        return [self.texts[code] for code in self.codes[position]]

    def fill_down(self, top: int, bottom: int, column: int) -> None:
        """Give each cell of a merged range the value that it shows."""
        if top < self.codes.shape[0] and column < self.codes.shape[1]:
            self.codes[top : bottom + 1, column] = self.codes[top, column]

    def put(self, cells: Sequence[Cell]) -> None:
        height, width = self.codes.shape
        if cells := [cell for cell in cells if cell[0] < height and cell[1] < width]:
            rows, columns, texts = zip(*cells, strict=True)
            known = defaultdict(count(len(self.texts)).__next__, zip(self.texts, count()))
            self.codes[rows, columns] = [known[text] for text in texts]
            self.texts = list(known)


def build_grid(rows: Iterable[Sequence[Any]]) -> Grid:
    values: defaultdict[Any, int] = defaultdict(count().__next__)
    values[""]
    code_of = values.__getitem__
    cells, widths, widest = array("i"), array("i"), 0
    remaining = iter(rows)
    while True:
        before = len(widths)
        for row in islice(remaining, _ROWS_BETWEEN_CHECKS):
            widths.append(width := len(row))
            if width > widest:
                widest = width
                limits.check_shape(len(widths), widest)
            cells.extend(map(code_of, row))
        if len(widths) == before:
            break
        limits.check_shape(len(widths), widest)

    texts: defaultdict[str, int] = defaultdict(count().__next__)
    cleaned = [texts[clean(v if isinstance(v, str) else text_of(v))] for v in values]
    row_widths = np.array(widths, dtype=np.int32)
    codes = np.zeros((len(widths), widest), dtype=np.int32)
    codes[np.arange(widest) < row_widths[:, None]] = np.array(cleaned, dtype=np.int32)[
        np.frombuffer(cells, dtype=np.int32)
    ]
    grid = Grid(codes, list(texts), row_widths)
    _check_cell_lengths(grid)
    return grid


def _check_cell_lengths(grid: Grid) -> None:
    longest = max(grid.texts, key=len)
    if len(longest) > limits.MAX_CELL_LENGTH:
        row = np.argwhere(grid.codes == grid.texts.index(longest))[0][0] + 1
        raise RefusalError(Phrase("%(fault)s Shorten it.", fault=limits.cell_too_long(row)))
