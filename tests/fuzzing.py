"""What the tests of generated input share."""

import os
from copy import deepcopy

from hypothesis import strategies as st

# For a long run by hand: so many times the examples, and new ones each time.
EFFORT = int(os.environ.get("GRADCAST_TEST_EFFORT", "1"))

# What databases, floats and calendars cannot hold.
AWKWARD_TEXTS = ["a\0b", "\ud800", "", " ", "x" * 5_000, "²", "٣", "nan", "1e999", "9" * 5_000]
AWKWARD_TEXTS += ["0001-01-01", "9999-12-31", "0001-01-01T00:00+14:00", "9999-12-31T23:59-12:00"]
AWKWARD_NUMBERS = [-1, 0, 2**15, 2**31, 2**63, -(2**63) - 1, 10**400, 1e308, -1e308, 5e-324]
awkward_values = st.sampled_from(
    [*AWKWARD_TEXTS, *AWKWARD_NUMBERS, None, True, [], {}, [[]], [None], {"\0": 1}, {"\ud800": 1}]
)


def _places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def spoil(draw, document, values=awkward_values):
    """Replace one value, at any depth, of a dict or list."""
    if places := list(_places(document)):
        holder, key = places[draw(st.integers(0, len(places) - 1))]
        holder[key] = deepcopy(draw(values))


# Pieces of what the parsers look for. Random characters would seldom get past their first test.
PIECES = [
    *("0", "1", "07", "12", "31", "2024", "45000", "99999", "0" * 17, "9" * 400, "9" * 5_000),
    *("²", "①", "٣", "１", "½", "一", "十", "İ", "ß", "ſ", "㍿", "😀", "\u0301", "\u2028", "\x1b"),
    *" .,-/:;+%'\"()（）#=~<>*_\n\t",
    *(
        "e",
        "E+",
        "e999",
        "inf",
        "nan",
        "k",
        "万",
        "元",
        "$",
        "x",
        "X",
        "A",
        "@example.edu",
        "http://",
    ),
    *(
        "年",
        "月",
        "日",
        "分",
        "级",
        "届",
        "学期",
        "秋",
        "第",
        "等奖",
        "以上",
        "面议",
        "薪资",
        "经验",
        "[",
        "]",
    ),
    *("may", "year", "years", " to ", "per ", "term ", "resit", "CET-", "salary ", "experience"),
]
telling_texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=5).map("".join)
