"""A cell's text, and the guards that keep spreadsheets from running or changing it."""

import re
import unicodedata
from datetime import date, datetime

# Stands for a formula that the program which wrote the file never worked out.
UNCALCULATED = "#UNCALCULATED!"
# Spreadsheets keep 15 digits of a number.
_LONGEST_EXACT = 1e15
_FORMULA_START = ("=", "+", "-", "@", "＝", "＋", "－", "＠", "\t", "\r")
TELLING_FORMAT = re.compile(r"0{2,}|[0#.,]+ ?%")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-\d+)?")
_TEXT_FORMULA = re.compile(r'="(.*)"', re.DOTALL)
_LINE_BREAK = re.compile("\r\n|[\r\x0b\x0c]")
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff]")


def text_of(value: object) -> str:
    """What a typed workbook cell shows."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        if abs(value) >= _LONGEST_EXACT:
            return f"{value:.14E}"
        return f"{value:.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, date):
        return value.isoformat()
    return str(getattr(value, "value", value))  # An error cell's value is "#REF!" or the like.


def as_percentage(fraction: str) -> str:
    return f"{float(fraction) * 100:.13g}%"


def under_format(number: str, code: str) -> str:
    """A number as a telling format shows it: 17 as 000017, and 0.885 as 88.5%."""
    if code.endswith("%"):
        return as_percentage(number) if _NUMBER.fullmatch(number) else number
    return number.zfill(len(code)) if number.isdigit() else number


def without_controls(text: str) -> str:
    return _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text))


def clean(text: str) -> str:
    """Drop padding, invisible characters and whatever was added to protect the cell."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", without_controls(text))
    text = text.strip()
    if wrapped := _TEXT_FORMULA.fullmatch(text):
        return wrapped[1].replace('""', '"').strip()
    return text[1:].lstrip() if _is_guarded(text) else text


def guard(text: str) -> str:
    """Make text safe in a CSV file, in a way that `clean` undoes."""
    return f"'{text}" if text.startswith(_FORMULA_START) or _is_guarded(text) else text


def guard_in_workbook(text: str) -> str:
    """A workbook's text cells never run, so only text that `clean` would alter is guarded."""
    return f"'{text}" if _is_guarded(text) or _TEXT_FORMULA.fullmatch(text) else text


def _is_guarded(text: str) -> bool:
    if not text.startswith(("'", "`")):
        return False
    protected = text.lstrip("'`")
    return protected.startswith(_FORMULA_START) or protected[:1].isdigit()


def column_letters(position: int) -> str:
    """A, B, ..., AA for positions 0, 1, ..., 26."""
    before, last = divmod(position, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def column_position(letters: str) -> int:
    position = 0
    for letter in letters:
        position = position * 26 + ord(letter) - ord("A") + 1
    return position - 1
