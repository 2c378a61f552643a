"""The rows under a header that are no records: totals, notes, headings and the header again."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.sheets.grid import BLANK, Grid
from gradcast.sheets.header import Header, HeaderScore, names_fields

_TOTAL = re.compile(
    r"((grand |sub[- ]?|class )?totals?|sum|(class )?average|avg\.?|mean|count|overall|summe|"
    r"gesamt|jumlah|maximum|minimum|highest|lowest|median|pass rate)"
    r"( (students|rows|records|graduates))?(\s*[:：(（].*|\s+\d[\d.,]*( \w+)?)?"
    r"|.{0,12}([合总小共]\s*计|汇总|平均分?|平均值|总人数)\s*([:：(（\d].*)?|共\s*\d.*"
    r"|最[高低]分|(及格|合格|优秀)率|标准差",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"(制表|填表|填报|审核|打印|导出|负责|经办|日期|说明|备注|数据来源|单位).{0,6}[:：].*"
    r"|注\d?[:：].*|.{0,8}(签字|签名|盖章|签章)[)）]?[:：].*"
    r"|(notes?|source|remarks?|date)\s*:.*|(generated|exported|printed|prepared|created)[ :].+"
    r"|page \d+.*|第\s*\d+\s*页.*|\(?\d+ (rows?|records?)\b.*|end of (report|file).*"
    r"|[#*].* .*|[-=_*`]{3,}+\w*|\W+",
    re.IGNORECASE | re.DOTALL,
)
_FIGURE = re.compile(r"[-+\d.,%\s]+(人|名|条|个|项|students|rows|records)?|=.*|[-=_]+|#\S+")
_CODE = re.compile(r"[A-Za-z_./-]*\d[\w./-]*", re.ASCII)
_WORDS = re.compile(r"[^\W\d_a-zA-Z]{2}|[a-zA-Z]{2}[:,]? +\S|^\D+$")
_ROWS_SAMPLED = 200
_SHORTEST_ID = 5
_MOST_FULL_TOTALS = 2


def rows_to_skip(grid: Grid, header: Header, score: HeaderScore) -> dict[str, list[int]]:
    """Positions among the rows below the header, by what they are."""
    _refuse_table_above(grid, header, score)
    body = grid.codes[header.rows.stop :]
    filled = body != BLANK
    counts = filled.sum(axis=1)
    skipped: dict[str, list[int]] = {
        "empty row": np.flatnonzero(counts == 0).tolist(),
        "repeated header": [],
        "total": [],
        "note row": [],
        "heading": [],
    }
    if not counts.any():
        return skipped

    lead_columns = filled.argmax(axis=1)
    leads = body[np.arange(len(body)), lead_columns]
    code_lengths = _code_lengths(grid, body[np.flatnonzero(counts > 1)[:_ROWS_SAMPLED]])
    titles = {grid.codes[row].tobytes() for row in range(header.rows.start)}
    headers = [[text.casefold() for text in grid.row(row)] for row in header.rows]
    is_field = cache(lambda text: score([text]) > 0)

    # Only a row with one cell, or whose first cell is suspect, is looked at whole.
    seen_above = {grid.texts[c].casefold() for c in np.unique(grid.codes[: header.rows.stop])}
    suspects = [
        code
        for code in np.unique(leads[counts > 0]).tolist()
        if (text := grid.texts[code]).casefold() in seen_above
        or (not text.isdigit() and (_TOTAL.fullmatch(text) or _NOTE.fullmatch(text)))
    ]
    # "Average" is a value like any other where it recurs, and leads rows with every cell filled.
    full_leads, recurrences = np.unique(leads[counts == body.shape[1]], return_counts=True)
    categories = set(full_leads[recurrences > _MOST_FULL_TOTALS].tolist())
    for row in np.flatnonzero(np.isin(leads, suspects) | (counts == 1)).tolist():
        cells = [grid.texts[code] for code in body[row]]
        lead, *others = filter(None, cells)
        if [text.casefold() for text in cells] in headers:
            skipped["repeated header"].append(row)
        elif body[row].tobytes() in titles:
            skipped["note row"].append(row)
        elif leads[row] in categories or any(
            _is_id(cells[column], lengths) for column, lengths in code_lengths.items()
        ):
            continue
        elif not others and cells[0].isdigit() and not is_field(header.names[0]):
            skipped["empty row"].append(row)  # A form's rows are numbered before they are filled.
        elif _is_total(lead, others):
            skipped["total"].append(row)
        elif _is_note(lead, others):
            skipped["note row"].append(row)
        elif not others and lead_columns[row] in code_lengths and _WORDS.search(lead):
            skipped["heading"].append(row)
        elif others and is_field(lead) and _is_other_header(cells, headers, score):
            raise _second_table(header.rows.stop + row)
    return {what: sorted(rows) for what, rows in skipped.items()}


def only_at_the_foot(
    skipped: dict[str, list[int]], body: NDArray[np.int32]
) -> dict[str, list[int]]:
    """Take back totals and notes that stand among the records, or begin as one of those does."""
    records = np.setdiff1d(np.arange(len(body)), [row for rows in skipped.values() for row in rows])
    end = int(records.max(initial=-1)) + 1
    values = set(body[:end, 0].tolist()) - {BLANK}
    return skipped | {
        what: [row for row in skipped[what] if row >= end and body[row, 0] not in values]
        for what in ("total", "note row", "heading")
    }


def _code_lengths(grid: Grid, records: NDArray[np.int32]) -> dict[int, set[int]]:
    """The columns that hold IDs, codes or numbers, and the lengths that those have."""
    lengths = {}
    for column, codes in enumerate(records.T):
        texts = [grid.texts[code] for code in codes if code != BLANK]
        found = [len(text) for text in texts if _CODE.fullmatch(text)]
        if found and len(found) >= 0.8 * len(texts):
            lengths[column] = set(found) if len(found) > 1 else set()
    return lengths


def _is_id(text: str, lengths: set[int]) -> bool:
    """A row with an ID like the others' is a record, though the student be called Sum."""
    return (
        lengths == {len(text)}
        and len(text) >= _SHORTEST_ID
        and "." not in text
        and not (len(text) <= _SHORTEST_ID + 1 and text.isdigit())
        and _CODE.fullmatch(text) is not None
    )


def _is_total(lead: str, others: list[str]) -> bool:
    return _TOTAL.fullmatch(lead) is not None and all(
        _FIGURE.fullmatch(text) or _TOTAL.fullmatch(text) for text in others
    )


def _is_note(lead: str, others: list[str]) -> bool:
    """Every cell is a note, or follows a label: "Prepared by:", "Ann"."""
    cells = [lead, *others]
    return _NOTE.fullmatch(lead) is not None and all(
        _NOTE.fullmatch(text) or before.endswith((":", "：")) or re.search("[:：]", text)
        for before, text in zip(cells, others, strict=False)
    )


def _is_other_header(cells: list[str], headers: list[list[str]], score: HeaderScore) -> bool:
    return names_fields(cells, score) or score(cells) >= max(map(score, headers))


def _refuse_table_above(grid: Grid, header: Header, score: HeaderScore) -> None:
    """Records above the best header must not pass for titles."""
    above = np.flatnonzero(grid.codes[: header.rows.start].any(axis=1)).tolist()
    rows = [grid.row(row) for row in above]
    for position, cells in enumerate(rows):
        records = [row for row in rows[position + 1 :] if any(map(_CODE.fullmatch, row))]
        if names_fields(cells, score) and len(records) > 1:
            raise _second_table(header.rows.start)


def _second_table(row: int) -> RefusalError:
    return RefusalError(
        Phrase(
            "Row %(row)s starts another table, with other columns. Put each table on a "
            "sheet of its own, and import them in turn.",
            row=row + 1,
        )
    )
