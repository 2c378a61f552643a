"""How large a unit is: 1 for yuan, 10,000 for 万元, and None where a text does not say."""

import re

from gradcast.importing.cell_types import narrow

_SIZES = {
    **{"千": 1e3, "万": 1e4, "十万": 1e5, "百万": 1e6, "千万": 1e7, "亿": 1e8},
    **{"k": 1e3, "thousand": 1e3, "10k": 1e4, "ten thousand": 1e4, "million": 1e6},
    **{"'000": 1e3, "1,000": 1e3, "1000": 1e3, "10,000": 1e4, "10000": 1e4},
}
_WORDS = r"[十百千]?万|[千亿]|(?<![a-z])(?:k|(?:ten )?thousand|million)(?=s?\b)"
_MONEY = r"[¥$€£]|元|yuan|rmb|cny"
# In a unit, "10k" and "10,000 yuan" are sizes. In a cell they are amounts.
_IN_UNIT = re.compile(rf"\b10k\b|'000|\b10?,?000(?= ?(?:{_MONEY}))|{_WORDS}")
_IN_CELL = re.compile(_WORDS)
_AROUND_A_NUMBER = re.compile(rf"(?:{_WORDS})s?|{_MONEY}|(%|人次?|[个项门分名次篇件家所台])$")
_UNIT_IN_HEADER = re.compile(r"[(\[【/].*|[十百千]?[万千亿]元\W*$")


def size_of(text: str, sizes: re.Pattern[str] = _IN_CELL) -> float | None:
    text = narrow(text).lower()
    if found := sizes.search(text):
        return _SIZES[found[0]]
    return 1 if re.search(_MONEY, text) else None


def size_in_header(header: str) -> float | None:
    return size_of("".join(_UNIT_IN_HEADER.findall(narrow(header))), _IN_UNIT)


def stored_size(code: str, unit: str) -> float | None:
    """An indicator that came from the column “Gifts (万元)” stays in 万元, whatever its unit."""
    return size_in_header(code) or size_of(unit, _IN_UNIT)


def without_unit(cell: str) -> str:
    return _AROUND_A_NUMBER.sub("", narrow(cell).lower()).strip()
