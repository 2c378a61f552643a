"""Comparing words as people mean them, whatever their case, width and spacing."""

import re
import unicodedata
from collections.abc import Iterable

_NOT_A_LETTER = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Equal for the same name typed twice. Punctuation counts: C++ is not C#."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def letters(text: str) -> str:
    """Equal for the same word with any punctuation: `Student-ID` and `student_id`."""
    return _NOT_A_LETTER.sub("", fold(text))


def split_aliases(text: str) -> list[str]:
    """The spellings in an editable, comma-separated list."""
    return [alias.strip() for alias in re.split("[,，\n]", text) if alias.strip()]


class Spellings:
    """Gives every spelling of a name the one that was met first."""

    def __init__(self, stored: Iterable[str] = ()) -> None:
        self._exact = set(stored)
        self._first = {fold(name): name for name in sorted(self._exact, reverse=True)}

    def settle(self, name: str) -> str:
        return name if name in self._exact else self._first.setdefault(fold(name), name)
