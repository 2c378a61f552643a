"""Queries that are written once. Django takes longer to write one than a database to answer it."""

from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Expression, Field, QuerySet


class Slot(Expression):
    """Stands in a filter for a value that is given each time that the query is run."""

    def __init__(self, name: str, kind: Field) -> None:
        super().__init__(kind)
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Prepared:
    def __init__(self, rows: QuerySet[Any]) -> None:
        self._model = rows.model
        try:
            self._statement, self._values = rows.query.sql_with_params()
        except EmptyResultSet:
            self._statement, self._values = "", ()

    def rows(self, **given: int | str) -> list[Any]:
        """As the driver gives them: on SQLite, a time is in UTC without saying so."""
        if not self._statement:
            return []
        with connection.cursor() as cursor:
            cursor.execute(self._statement, self._filled(given))
            return list(cursor.fetchall())

    def instances(self, **given: int | str) -> list[Any]:
        if not self._statement:
            return []
        return list(self._model._base_manager.raw(self._statement, self._filled(given)))

    def _filled(self, given: dict[str, int | str]) -> list[Any]:
        return [given[each.name] if isinstance(each, Slot) else each for each in self._values]
