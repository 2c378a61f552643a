"""Keeping figures about a handful of students from readers outside the office."""

from collections.abc import Mapping
from typing import TypeVar

from django.utils.translation import gettext

SMALLEST_GROUP = 5
Key = TypeVar("Key")


def to_pool(sizes: Mapping[Key, int]) -> set[Key]:
    """The small groups, and as many of the next smallest as make their pool a safe one.

    A pool of one group, or of under five students, would be the total less the rest.
    """
    by_size = sorted(sizes, key=lambda key: (sizes[key], str(key)))
    pool = [key for key in by_size if sizes[key] < SMALLEST_GROUP]
    for key in by_size[len(pool) :] if pool else ():
        if len(pool) < 2 or sum(map(sizes.__getitem__, pool)) < SMALLEST_GROUP:
            pool.append(key)
    return set(pool)


def rounded(count: int) -> int:
    """For counts that cut across each other, where no pooling could stop every subtraction."""
    return SMALLEST_GROUP * round(count / SMALLEST_GROUP)


def hidden_note() -> str:
    return gettext("Figures about fewer than %(count)s students are hidden.") % {
        "count": SMALLEST_GROUP
    }
