"""Keeping figures about a handful of students from readers outside the office."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from django.utils.translation import gettext

SMALLEST_GROUP = 5
Key = TypeVar("Key")


def is_few(*counts: int) -> bool:
    return any(0 < count < SMALLEST_GROUP for count in counts)


def to_pool(
    sizes: Mapping[Key, int], tells: Callable[[list[Key]], bool] = lambda keys: False
) -> set[Key]:
    """The small groups, and as many of the next smallest as make their pool a safe one.

    A pool of one group, or of under five students, would be the total less the rest.
    `tells` says whether some groups, taken as one, have another count that is too small.
    """

    def is_small(keys: list[Key]) -> bool:
        return sum(map(sizes.__getitem__, keys)) < SMALLEST_GROUP or tells(keys)

    by_size = sorted(sizes, key=lambda key: (sizes[key], str(key)))
    pool = [key for key in by_size if is_small([key])]
    for key in by_size if pool else ():
        if key not in pool and (len(pool) < 2 or is_small(pool)):
            pool.append(key)
    return set(pool)


def rounded(count: int) -> int:
    """For counts that cut across each other, where no pooling could stop every subtraction."""
    return SMALLEST_GROUP * round(count / SMALLEST_GROUP)


def hidden_note() -> str:
    return gettext("Figures about fewer than %(count)s students are hidden.") % {
        "count": SMALLEST_GROUP
    }
