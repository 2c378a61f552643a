"""Reading a column of a table about which nothing is known beforehand."""

import math
import re

import pandas as pd

from gradcast.frames import objects
from gradcast.importing.cell_types import ColumnInFile, is_placeholder
from gradcast.importing.numbers import Number, readings
from gradcast.phrases import Phrase
from gradcast.spelling import Spellings

# Fewer than an import's placeholders: here "-", "None" and "unknown" may be real values.
_MISSING = re.compile(r"|\?|n/?a|nan|null|#(n/a|[a-z/0]+[!?])", re.IGNORECASE)
_INFINITE = re.compile(r"([-+]?)(inf|infinity|∞)", re.IGNORECASE)


def read_texts(header: str, texts: list[str], notes: list[str]) -> pd.Series:
    """A value for each distinct text: floats if the column is wholly numeric, else text."""
    filled = [text for text in texts if not _MISSING.fullmatch(text)]
    numbers = [text for text in filled if not is_placeholder(text)]
    if numbers and all(map(_is_number, numbers)):
        value_of = _numbers(header, numbers, notes)
        values = pd.Series([value_of.get(text, math.nan) for text in texts], dtype=float)
    else:
        values = objects(map(_categories(filled).get, texts))
    if absent := [f"“{text}”" for text in pd.Series(texts)[values.isna()] if text]:
        notes.append(
            Phrase(
                "In %(header)s, %(absent)s counts as missing.",
                header=header,
                absent=", ".join(absent),
            )
        )
    return values


def _is_number(text: str) -> bool:
    """A leading zero marks a code."""
    is_finite = readings(text.removesuffix("%")) and not re.match(r"0\d", text)
    return bool(is_finite or _INFINITE.fullmatch(text))


def _numbers(header: str, texts: list[str], notes: list[str]) -> dict[str, float]:
    infinite = {t: float(f"{found[1]}inf") for t in texts if (found := _INFINITE.fullmatch(t))}
    column = ColumnInFile(header, [text for text in texts if text not in infinite])
    values, _ = Number(units=("%",)).read_column(column)
    if column.questions:
        # Either reading orders the rows alike, so only the scale of a threshold is at stake.
        notes.append(Phrase("In %(header)s, a comma is taken to set off thousands.", header=header))
    return infinite | dict(zip(column.texts, values, strict=True))


def _categories(texts: list[str]) -> dict[str, str]:
    spellings = Spellings()
    joined = {text: spellings.settle(" ".join(text.split())) for text in texts}
    # Where letter case is all that tells the values apart, as in AA, Aa and aa, it is meant.
    return joined if len(set(joined.values())) > 1 else {text: text for text in texts}
