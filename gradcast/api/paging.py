import re
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet
from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request

# Gives the rows beyond a key, or from the start for None: backwards or not, and at most so many.
Window = Callable[[int | None, bool, int], list[Any]]


def beyond(rows: QuerySet[Any], order: str, key: Any, backwards: bool) -> QuerySet[Any]:
    field, is_falling = order.lstrip("-"), order.startswith("-") != backwards
    rows = rows.order_by(f"-{field}" if is_falling else field)
    return rows if key is None else rows.filter(**{f"{field}__{'lt' if is_falling else 'gt'}": key})


def window_on(rows: QuerySet[Any], order: str) -> Window:
    return lambda key, backwards, most: list(beyond(rows, order, key, backwards)[:most])


class Paging(CursorPagination):
    """Pages by a unique key, so the last page costs what the first does and no row comes twice."""

    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000
    _next: str | None
    _previous: str | None

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        order = getattr(view, "paged_by", "-id")
        return self.paginate(request, window_on(queryset, order), attrgetter(order.lstrip("-")))

    def paginate(self, request: Request, window: Window, key_of: Callable[[Any], int]) -> list[Any]:
        self.base_url, size = request.build_absolute_uri(), self.get_page_size(request) or 0
        _, backwards, position = self.decode_cursor(request) or (0, False, None)
        if position is not None and not re.fullmatch("[0-9]{1,18}", str(position)):
            raise NotFound(self.invalid_cursor_message)
        rows = window(None if position is None else int(position), backwards, size + 1)
        page = rows[:size]
        onward = self._link(key_of(page[-1]), backwards) if len(rows) > size else None
        first = key_of(page[0]) if page else None
        back = None if position is None else self._link(first, not backwards)
        self._next, self._previous = (back, onward) if backwards else (onward, back)
        return page[::-1] if backwards else page

    def get_next_link(self) -> str | None:
        return self._next

    def get_previous_link(self) -> str | None:
        return self._previous

    def _link(self, key: int | None, backwards: bool) -> str:
        return self.encode_cursor(Cursor(0, backwards, key))
