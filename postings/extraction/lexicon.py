"""Finding known names, such as skills or cities, in English and Chinese text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

# Chinese has no spaces, so each of its characters is a word. C++, C#, R&D and Node.js are one.
_WORD = re.compile(
    r"[\u3400-\u9fff]|\.NET\b|[^\W_\u3400-\u9fff]+(?:&[A-Z]\b|\+\+|#|\.js\b)?|[,，、;；。]"
)


class Entry(NamedTuple):
    # Its name first.
    spellings: tuple[str, ...]
    keeps_case: bool = False


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(unicodedata.normalize('NFKC', text)))} "


class Lexicon:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._by_first_word: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
        for entry in entries:
            for spelling in entry.spellings:
                if words := _spaced(spelling).lower().split():
                    phrase = _spaced(spelling) if entry.keeps_case else _spaced(spelling).lower()
                    self._by_first_word[words[0]].append((phrase, entry))

    def find(self, text: str) -> list[Entry]:
        """Each entry that the text names, in the order of first mention."""
        as_written = _spaced(text)
        lowered = as_written.lower()
        found = sorted(
            (at, entry)
            for word in self._by_first_word.keys() & set(lowered.split())
            for phrase, entry in self._by_first_word[word]
            if (at := (as_written if entry.keeps_case else lowered).find(phrase)) >= 0
        )
        return list(dict.fromkeys(entry for _, entry in found))
