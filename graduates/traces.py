"""Finding students in text, by an ID that they have had or by a name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from gradcast.encryption import decrypt
from gradcast.errors import RefusalError
from gradcast.sheets.reading import read_grids
from graduates.models import Event, FormerNumber, Student

_HAN = "\u3400-\u9fff"
# Chinese has no spaces, so next to it a word of another script has ended.
_IN_A_WORD = rf"[^\W_{_HAN}]"
_PIECE = re.compile(rf"{_IN_A_WORD}+|\S")


class Traces:
    """What gives any of some students away. A search takes no longer for thousands than for one.

    The text's words are looked up in an index, and only what that finds is matched exactly.
    """

    def __init__(self, students: list[int]) -> None:
        roster = list(Student.objects.among(students).values_list("number", "name"))
        former = FormerNumber.objects.filter(student__among=students)
        self.numbers = [*(number for number, _ in roster), *former.values_list("number", flat=True)]
        # A merge notes the duplicate's name, which may be spelt otherwise.
        merges = Event.objects.filter(student__among=students, what__contains="duplicate_name")
        told = merges.values_list("what", flat=True)
        others = (getattr(what, "values", {}).get("duplicate_name", "") for what in told)
        names = {name.strip() for name in (*(name for _, name in roster), *others)} - {""}

        self._patterns: dict[str, list[str]] = defaultdict(list)
        self._beginnings: set[str] = set()
        for words, pattern_of in ((self.numbers, _whole_number), (names, _whole_name)):
            for word in words:
                *beginnings, key = accumulate(_PIECE.findall(word), _longer_key, initial="")
                self._beginnings.update(beginnings)
                self._patterns[key].append(pattern_of(word))

    def are_in(self, text: str) -> bool:
        return any(
            re.compile(pattern, re.IGNORECASE).match(text, start)
            for start, key in self._candidates(text)
            for pattern in self._patterns[key]
        )

    def are_in_file(self, sealed: bytes | memoryview) -> bool:
        try:
            texts = ["\n".join(grid.texts) for _, grid in read_grids(decrypt(sealed))]
        except RefusalError:
            return True  # Nobody can tell, and nothing can be imported from it.
        return any(map(self.are_in, texts))

    def _candidates(self, text: str) -> Iterator[tuple[int, str]]:
        """Where a run of pieces begins that has the key of a trace, and that key."""
        begun: list[tuple[int, str]] = []
        for piece in _PIECE.finditer(text):
            earlier, begun = [*begun, (piece.start(), "")], []
            for start, so_far in earlier:
                key = _longer_key(so_far, piece[0])
                if key in self._patterns:
                    yield start, key
                # Leading zeros are one piece. A column of zeros must not pile up here.
                if key in self._beginnings and (key or start == piece.start()):
                    begun.append((start, key))


def _longer_key(key: str, piece: str) -> str:
    """Without case, spaces or leading zeros. Turkish has two more forms of i."""
    folded = piece.casefold().replace("\u0131", "i").replace("\u0307", "")
    return (key + folded).lstrip("0")


def _whole_number(number: str) -> str:
    # A spreadsheet may have dropped an ID's leading zeros, or added a decimal.
    word = f"0*{re.escape(number.lstrip('0') or number)}"
    if number.isdecimal():
        # Not a part of a decimal, a date or a time.
        word = rf"(?<!\d[-.:]){word}(\.0+)?(?![-.:]\d)"
    return f"(?<!{_IN_A_WORD}){word}(?!{_IN_A_WORD})"


def _whole_name(name: str) -> str:
    goes_on = f"[{_HAN}]" if re.match(f"[{_HAN}]", name) else _IN_A_WORD
    word = r"\s*".join(map(re.escape, name.split()))
    return f"(?<!{goes_on}){word}(?!{goes_on})"
