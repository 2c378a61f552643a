import re
from typing import Any

from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination


class Paging(CursorPagination):
    """Pages by key, so that the last page costs what the first does and no row is seen twice."""

    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def get_ordering(self, request: Any, queryset: Any, view: Any) -> tuple[str, ...]:
        return (getattr(view, "paged_by", "-id"),)

    def decode_cursor(self, request: Any) -> Any:
        cursor = super().decode_cursor(request)
        if cursor and not re.fullmatch("[0-9]{1,18}|None", str(cursor.position)):
            raise NotFound(self.invalid_cursor_message)
        return cursor
