"""Finding a sheet's header, which may lie under titles and be several rows tall."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gradcast.sheets.grid import Grid

HeaderScore = Callable[[list[str]], int]
_HEADER_WITHIN_ROWS = 60
_UNIT = re.compile(r"[(\[（]\D+[)\]）]")


@dataclass
class Header:
    names: list[str]
    rows: range


def find_header(grid: Grid, score: HeaderScore) -> tuple[int, int]:
    """The row that looks most like the header, and its score. No row is (-1, 0)."""
    filled = np.count_nonzero(grid.codes, axis=1)
    candidates = np.flatnonzero(filled)[:_HEADER_WITHIN_ROWS].tolist()
    if not candidates:
        return -1, 0
    # Among equals, a row as wide as the table beats a title that happens to hold a field's name.
    usual_width = np.median(filled[candidates])
    scores = {row: score(grid.row(row)) for row in candidates}
    ranked = sorted(candidates, key=lambda row: (-scores[row], filled[row] < usual_width, row))
    best = ranked[0]
    if _is_labelled(grid.row(best), score):
        later = (row for row in ranked if row > best and scores[row] > 1)
        best = next((row for row in later if _may_be_header(grid.row(row), score)), best)
    return best, scores[best]


def _is_labelled(cells: list[str], score: HeaderScore) -> bool:
    """True of a title such as "College, Arts, Major, Law"."""
    texts = list(filter(None, cells))
    return score(texts[::2]) > 1 and not score(texts[1::2])


def _may_be_header(cells: list[str], score: HeaderScore) -> bool:
    return not _is_labelled(cells, score) and not any(text.isdigit() for text in cells)


def names_fields(cells: list[str], score: HeaderScore) -> bool:
    """True of a header, and not of a title or a record."""
    named = score(cells)
    return named >= 2 and named * 2 > sum(map(bool, cells))


def whole_header(grid: Grid, row: int, score: HeaderScore) -> Header:
    """The header that this row is part of."""
    first, last, names = row, row, grid.row(row)
    while first > 0 and _is_subdivided(above := grid.row(first - 1), names, score):
        first, names = first - 1, _subdivide(above, names)
    while last + 1 < len(grid.codes):
        below = grid.row(last + 1)
        if _is_subdivided(names, below, score):
            names = _subdivide(names, below)
        elif names_fields(below, score):
            # The same header again in another language, or as codes.
            pairs = zip(names, below, strict=True)
            names = [b if not a or score([b]) > score([a]) else a for a, b in pairs]
        elif any(below) and all(_UNIT.fullmatch(text) for text in below if text):
            names = [f"{a} {b}" if a else a for a, b in zip(names, below, strict=True)]
        else:
            break
        last += 1
    return Header([" ".join(name.split()) for name in names], range(first, last + 1))


def _is_subdivided(upper: list[str], lower: list[str], score: HeaderScore) -> bool:
    pairs = list(zip(upper, lower, strict=True))
    if score([a for a, b in pairs if a and a == b]):
        # A record may say what its header does, such as "counsellor". Its ID gives it away.
        ends = [*upper[1:], "|"]
        undivided = (
            pair for pair, end in zip(pairs, ends, strict=True) if end not in ("", pair[0])
        )
        return not any(a != b and re.search(r"\d", b) and score([a]) for a, b in undivided)
    # A CSV file has no merged cells: what they would carry down or across is blank.
    return (
        score([a for a, b in pairs[:2] if a and not b]) > 0
        and any(a and b for a, b in pairs)
        and any(b and not a for a, b in pairs)
        and not any(text[:1].isdigit() for text in lower)
    )


def _subdivide(upper: list[str], lower: list[str]) -> list[str]:
    """The lower names. One that recurs, as Score does under each course, takes its upper too."""
    counts = Counter(lower)
    names, over = [], ""
    for a, b in zip(upper, lower, strict=True):
        over = a or over
        names.append(f"{over} {b}".strip() if b and counts[b] > 1 and over != b else b or a)
    return names
