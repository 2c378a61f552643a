"""A report's tables as a page shows them: figures as text, with links and a chart."""

from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import quote, urlencode

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from employment.reports.base import Report
from employment.reports.tables import Column, Kind, Row, Table, Where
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
    start = f"{reverse('students')}?{urlencode({'behind': scope})}" if linked else ""
    return [shown_table(table, start) for table in report.tables]


def _links(table: Table, start: str) -> list[dict[str, str]]:
    """For each row, by column key, the address of the students behind the figure."""
    labels = {each.key: quote(f" · {each.label}") for each in table.columns}
    usual = {each.key: _picks(each.where) for each in table.columns if each.where is not None}
    links = []
    for row in table.rows:
        picks = usual | {key: _picks(where) for key, where in row.cell_wheres.items()}
        lead = f"{start}&where={_picks(row.where or {})}"
        title = f"&title={quote(row.name)}"
        links.append(
            {
                key: f"{lead}{of_column}{title}{labels[key]}"
                for key, of_column in picks.items()
                if start and row.where is not None and key in labels and row.cells[key]
            }
        )
    return links


def _picks(where: Where) -> str:
    """A query string inside a query string. Two of them can be joined end to end."""
    return quote(
        urlencode({k: "" if v is None else v for k, v in where.items()}) + "&" * bool(where), ""
    )


def shown_table(table: Table, start: str = "") -> ShownTable:
    """`start` is the beginning of each figure's link. Without one, no figure has a link."""
    links = _links(table, start)
    rows = [
        (row.name, mark_safe("".join(_cell(row, c, own.get(c.key)) for c in table.columns)))
        for row, own in zip(table.rows, links, strict=True)
    ]
    columns, drawn = table.drawn_columns, table.rows[: table.rows_drawn]
    if not (columns and 1 < len(drawn) <= _ROWS_DRAWN):
        return ShownTable(table, rows, None)
    chart = Chart(
        table.title,
        [(str(each.label), [row.cells[each.key] for row in drawn]) for each in columns],
        categories=[row.name for row in drawn],
        marks=[table.drawn_as, "quiet", *["y"] * (columns[0].kind == "share")],
        colours=[each.colour for each in columns],
        links=[[own.get(each.key, "") for own in links[: len(drawn)]] for each in columns],
    )
    return ShownTable(table, rows, chart)


def _cell(row: Row, column: Column, address: str | None) -> str:
    text = escape(as_text(row.cells[column.key], column.kind))
    if address:
        return f'<td><a href="{escape(address)}">{text}</a></td>'
    return f'<td class="words">{text}</td>' if column.kind == "text" else f"<td>{text}</td>"
