"""A report's tables as a page shows them: figures as text, with links and a chart."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from employment.reports.base import Report
from employment.reports.tables import Column, Kind, Row, Table
from gradcast.charts import Chart
from gradcast.templatetags.display import percent

_ROWS_DRAWN = 80
_NARROW_COLUMNS = 4


@dataclass
class ShownTable:
    table: Table
    # Each row's name and its cells, as markup: a template is slow over thousands of cells.
    rows: list[tuple[str, SafeString]]
    chart: Chart | None

    @property
    def is_narrow(self) -> bool:
        return len(self.table.columns) <= _NARROW_COLUMNS and self.table.drawn_as != "lines"


def as_text(value: Any, kind: Kind) -> str:
    if value is None:
        return "–"
    if kind == "share":
        return percent(value, 1)
    if kind == "change":
        return f"{round(value * 100, 1) + 0:+.1f}".replace("-", "−")
    return {"count": "{:,}", "money": "{:,.0f}", "number": "{:.2f}"}.get(kind, "{}").format(value)


def shown_tables(report: Report, *, linked: bool = True) -> list[ShownTable]:
    scope = urlencode(report.scope.query() | {"report": report.name})
    start = f"{reverse('students')}?{urlencode({'behind': scope})}&"

    def link(row: Row, column: Column) -> str:
        where = row.where_of(column) if linked and row.cells[column.key] else None
        if where is None:
            return ""
        picks = urlencode({name: "" if value is None else value for name, value in where.items()})
        return start + urlencode({"where": picks, "title": f"{row.name} · {column.label}"})

    return [_shown(table, link) for table in report.tables]


def _shown(table: Table, link: Any) -> ShownTable:
    links = [{column.key: link(row, column) for column in table.columns} for row in table.rows]
    rows = [
        (row.name, mark_safe("".join(_cell(row, each, own[each.key]) for each in table.columns)))
        for row, own in zip(table.rows, links, strict=True)
    ]
    columns = table.drawn_columns
    if not (columns and 1 < len(rows) <= _ROWS_DRAWN):
        return ShownTable(table, rows, None)
    chart = Chart(
        table.title,
        [(str(each.label), [row.cells[each.key] for row in table.rows]) for each in columns],
        categories=[row.name for row in table.rows],
        marks=[table.drawn_as, "quiet", *["y"] * (columns[0].kind == "share")],
        colours=[each.colour for each in columns],
        links=[[own[each.key] for own in links] for each in columns],
    )
    return ShownTable(table, rows, chart)


def _cell(row: Row, column: Column, address: str) -> SafeString:
    text = as_text(row.cells[column.key], column.kind)
    if address:
        return format_html('<td><a href="{}">{}</a></td>', address, text)
    return format_html(
        '<td class="words">{}</td>' if column.kind == "text" else "<td>{}</td>", text
    )
