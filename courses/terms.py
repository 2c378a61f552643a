"""Putting terms and attempts in the order in which they happened."""

import re

_SEASONS = [
    (r"winter|冬|寒", 1),
    (r"spring|春", 3),
    (r"summer|夏|暑", 7),
    (r"autumn|fall|秋", 9),
]
_ORDINALS = str.maketrans("一二三四五六七八九上下", "12345678912")
_LATER_SITTINGS = {"deferred": 1.5, "resit": 2, "retake": 3}


def term_order(term: str) -> tuple[int, ...]:
    """Orders one registrar's terms: 2023-2024-1, 2023秋, Fall 2023, 第一学期, Semester 10."""
    text = term.lower().translate(_ORDINALS)
    numbers = [int(digits) for digits in re.findall(r"\d{1,9}", text)]
    years = [number for number in numbers if number > 1900]
    months = [month for pattern, month in _SEASONS if re.search(pattern, text)]
    is_academic = bool(re.search(r"\d{2}\s*[-/–]\s*\d{2}", text))
    if months and numbers and not years:
        # Beside a season, a short number is the year: Fall 23, or the year of study in 大二秋.
        years = numbers[:1]
        is_academic |= not re.search(r"\d\d", text)
    if months and is_academic:
        months = [(months[0] - 9) % 12]  # An academic year starts in autumn.
    return (*years[:1], *months, *(number for number in numbers if number not in years))


def attempt_order(attempt: str) -> tuple[float, int]:
    kind, _, number = attempt.partition(" ")
    sitting = int(kind) if kind.isdecimal() else _LATER_SITTINGS.get(kind, 2)
    return sitting, int(number) if number.isdecimal() else 0
