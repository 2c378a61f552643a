"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from charset_normalizer import from_bytes
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from gradcast.errors import RefusalError
from gradcast.phrase_fields import phrase_of
from gradcast.phrases import Phrase
from gradcast.sheets import limits
from gradcast.sheets.grid import Grid, build_grid

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]
_CODE_PAGES = {
    "gb18030": gettext_noop("Chinese (GB18030)"),
    "cp1252": gettext_noop("Western European (cp1252)"),
}
_FOREIGN_WORD = re.compile(r"[A-Za-z]{0,10}[^\x00-\x7f][^\x00-@]{0,10}")
_SEPARATORS = ["\t", ";", ",", "|", "，"]
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_ROWS = 200
_NOT_A_SHEET = _(
    "The file is not a spreadsheet or a text file that can be read. Save it as "
    "XLSX, or as CSV in UTF-8."
)


def read_delimited(data: bytes) -> Grid:
    # No limit on "mess": IDs, codes and punctuation are what these files are made of.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    # Best first, except that text is hardly ever valid UTF-8 by chance.
    match = max(matches, key=lambda m: m.encoding == "utf_8" and b"\0" not in data, default=None)
    text = "" if match is None else str(match)
    # Fixed-width exports leave a NUL here and there. Pictures and archives are full of them.
    if match is None or text.count("\0") > len(text) / 20 or text.startswith("%PDF"):
        raise RefusalError(phrase_of(_NOT_A_SHEET))
    if text[:500].lstrip().lower().startswith(("<!doctype", "<html", "<?xml", "<table", "<meta")):
        raise RefusalError(
            Phrase(
                "The file is a web page or XML under a spreadsheet's name. Open it in "
                "Excel or LibreOffice and save it as XLSX."
            )
        )
    limits.check_shape(rows=text.count("\n"), columns=0)
    separator = max(_SEPARATORS, key=lambda each: _regularity(text[:_SAMPLE_CHARACTERS], each))
    grid = build_grid(_rows(text, separator))
    # A short file can be valid in several encodings, and only its owner can tell which is right.
    if match.encoding in _CODE_PAGES and (words := _FOREIGN_WORD.search(text)):
        grid.notes.append(
            Phrase(
                "Read as %(encoding)s text, as in “%(sample)s”. If that is garbled, save "
                "the file as XLSX or as “CSV UTF-8”, and import that.",
                encoding=Phrase(_CODE_PAGES[match.encoding]),
                sample=words[0],
            )
        )
    return grid


def _lines(text: str) -> io.TextIOBase:
    # StringIO would hold four bytes for each character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")


def _regularity(sample: str, separator: str) -> tuple[float, int]:
    """How well a separator cuts the first rows into a table."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        rows = csv.reader(_lines(sample), delimiter=separator, skipinitialspace=True)
        widths.update(len(row) for row in islice(rows, _SAMPLE_ROWS))
    # A share and no count, since the wrong separator makes a row of each line of a quoted cell.
    all_rows = widths.total()
    del widths[0], widths[1]
    if not widths:
        return 0, 0
    width, rows_of_that_width = widths.most_common(1)[0]
    return (widths.total() + rows_of_that_width / 2) / all_rows, width


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines, room, done = _lines(text), limits.MAX_ROW_LENGTH, 0

    def lines_that_fit() -> Iterator[str]:
        # The reader makes all of a row's cells before anyone can count them.
        nonlocal room
        while line := lines.readline(room + 1):
            if (room := room - len(line)) < 0:
                raise RefusalError(limits.row_too_long(done + 1))
            yield line

    # Strict, or an unclosed quote would swallow the rows after it without a word.
    reader = csv.reader(lines_that_fit(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for done, row in enumerate(reader, 1):  # noqa: B007
            room = limits.MAX_ROW_LENGTH
            yield row
    except csv.Error as error:
        fault = (
            limits.cell_too_long(done + 1)
            if "limit" in str(error)
            else Phrase("Row %(row)s cannot be split into cells.", row=done + 1)
        )
        raise RefusalError(
            Phrase(
                '%(fault)s Look there for a quotation mark (") that is not closed, or is '
                "closed before the end of its cell.",
                fault=fault,
            )
        ) from None
