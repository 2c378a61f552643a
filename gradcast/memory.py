"""What a process may remember of forecasts, which is only until the change clock moves."""

from collections.abc import Callable, Hashable
from datetime import date, datetime
from functools import cache, lru_cache
from typing import Any, TypeVar

from django.utils import timezone

from gradcast.installation import Installation
from gradcast.prepared import Prepared

Thing = TypeVar("Thing")
_MOST_THINGS = 500


class Memory:
    def __init__(self) -> None:
        self._things: dict[Hashable, Any] = {}

    def recall(self, key: Hashable, make: Callable[[], Thing]) -> Thing:
        thing: Thing | None = self._things.get(key)
        if thing is None:
            if len(self._things) >= _MOST_THINGS:
                self._things.clear()
            thing = self._things[key] = make()
        return thing


def current_memory() -> Memory:
    """Ask before reading what is to be remembered, so that none of it is older than the clock."""
    [[moment]] = _clock().rows() or [[None]]
    # A cohort closes at midnight, with no write.
    return _memory_at(moment, timezone.localdate()) if moment else Memory()


@lru_cache(1)
def _memory_at(moment: datetime, day: date) -> Memory:
    return Memory()


@cache
def _clock() -> Prepared:
    return Prepared(Installation.objects.values_list("changed_at"))
