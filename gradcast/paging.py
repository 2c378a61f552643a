"""Numbered pages that are quick to reach, the last one included."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest


class KeyPaginator(Paginator):
    """For a queryset in a total order. Rows before the page are passed over as bare keys."""

    def keys(self, number: int) -> list[Any]:
        rows: Any = self.object_list
        start = (number - 1) * self.per_page
        stop = min(start + self.per_page, self.count)
        keys = rows.values_list("pk", flat=True)
        if start <= self.count - stop:
            return list(keys[start:stop])
        return list(keys.reverse()[self.count - stop : self.count - start])[::-1]

    def page(self, number: int | str) -> Page:
        rows: Any = self.object_list
        number = self.validate_number(number)
        return Page(rows.filter(pk__in=self.keys(number)), number, self)


class _BareKeyPaginator(KeyPaginator):
    def page(self, number: int | str) -> Page:
        number = self.validate_number(number)
        return Page(self.keys(number), number, self)


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    paginator = KeyPaginator if isinstance(rows, QuerySet) else Paginator
    return paginator(rows, size).get_page(request.GET.get("page"))


def page_of_keys(request: HttpRequest, rows: QuerySet[Any], size: int = 50) -> Page:
    """A page that holds only the rows' primary keys."""
    keys = rows.values_list("pk", flat=True)
    return _BareKeyPaginator(keys, size).get_page(request.GET.get("page"))
