"""Reports as an XLSX workbook: a sheet for each, with its tables and Excel's own charts."""

import io
from collections.abc import Sequence
from typing import Any

from django.http import FileResponse
from django.utils.translation import gettext, gettext_noop

from employment.reports import report_kinds
from employment.reports.base import Report
from employment.reports.scope import Scope
from employment.reports.tables import Table
from gradcast.audit import audit
from gradcast.sheets.cells import guard_in_workbook

_NUMBER_FORMATS = {
    "count": "#,##0",
    "money": "#,##0",
    "share": "0.0%",
    "change": "+0.0%;-0.0%;0.0%",
    "number": "0.00",
}
_CHART_TYPES = {
    "rows": {"type": "bar"},
    "stacked": {"type": "bar", "subtype": "percent_stacked"},
    "lines": {"type": "line"},
}
_RATE_AXIS = {"num_format": "0%", "min": 0, "max": 1}
_FIGURE_WIDTH, _WIDEST_TEXT, _A4 = 15, 48, 9
_ROW_PIXELS, _FEWEST_CHART_ROWS, _LONGEST_SHEET_NAME = 20, 14, 31


def workbook_download(scope: Scope) -> FileResponse:
    """Every report that can be made for this scope."""
    audit(scope.account, gettext_noop("Exported the reports"), scope.description)
    reports = [kind(scope) for kind in report_kinds().values() if kind.suits(scope)]
    name = f"reports-{scope.year or scope.cohort}-{scope.day}.xlsx"
    return FileResponse(_workbook(reports), as_attachment=True, filename=name)


def _workbook(reports: Sequence[Report]) -> io.BytesIO:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        for report in reports:
            _Page(book, report).write()
    file.seek(0)
    return file


class _Page:
    def __init__(self, book: Any, report: Report) -> None:
        self._book, self._report, self._row = book, report, 0
        self._sheet = book.add_worksheet(str(report.title)[:_LONGEST_SHEET_NAME])
        self._formats = {k: book.add_format({"num_format": f}) for k, f in _NUMBER_FORMATS.items()}
        self._text = book.add_format({"num_format": "@"})
        self._title = book.add_format({"bold": True, "font_size": 13, "num_format": "@"})
        self._words = book.add_format({"text_wrap": True, "indent": 1})
        heading = {"bold": True, "bottom": 1, "text_wrap": True}
        self._heading = book.add_format(heading)
        self._over_words = book.add_format(heading | {"indent": 1})
        self._over_figures = book.add_format(heading | {"align": "right"})

    def write(self) -> None:
        report, tables = self._report, self._report.tables
        self._lay_out(tables)
        self._line(str(report.title), self._title)
        for line in [report.scope.description, *report.notes]:
            self._line(line, self._text)
        if not tables and not report.notes:
            self._line(gettext("There is nothing to report yet."), self._text)
        for table in tables:
            self._row += 1
            self._table(table)

    def _lay_out(self, tables: Sequence[Table]) -> None:
        self._sheet.set_landscape()
        self._sheet.set_paper(_A4)
        self._sheet.fit_to_pages(1, 0)
        widths = {0: 36}
        for table in tables:
            for position, column in enumerate(table.columns, 1):
                texts = [row.cells[column.key] or "" for row in table.rows if column.kind == "text"]
                needed = min(max(map(len, texts), default=0) + 3, _WIDEST_TEXT)
                widths[position] = max(widths.get(position, _FIGURE_WIDTH), needed)
        for position, width in widths.items():
            self._sheet.set_column(position, position, width)

    def _line(self, text: str, style: Any) -> None:
        self._sheet.write_string(self._row, 0, guard_in_workbook(text), style)
        self._row += 1

    def _table(self, table: Table) -> None:
        self._line(table.title, self._title)
        top = self._row
        self._sheet.write_string(top, 0, guard_in_workbook(str(table.heading)), self._heading)
        for position, column in enumerate(table.columns, 1):
            style = self._over_words if column.kind == "text" else self._over_figures
            self._sheet.write_string(top, position, guard_in_workbook(str(column.label)), style)
        self._row += 1
        for row in table.rows:
            for position, column in enumerate(table.columns, 1):
                value = row.cells[column.key]
                if isinstance(value, str):
                    self._sheet.write_string(
                        self._row, position, guard_in_workbook(value), self._words
                    )
                elif value is not None:
                    self._sheet.write_number(self._row, position, value, self._formats[column.kind])
            self._line(row.name, self._text)
        if table.note:
            self._line(table.note, self._text)
        if table.drawn_columns:
            height = max(len(table.rows) + 2, _FEWEST_CHART_ROWS)
            self._chart(table, top, height)
            self._row = max(self._row, top + height)

    def _chart(self, table: Table, top: int, height: int) -> None:
        """Every name is a reference to a cell, so that none can be taken for a formula."""
        chart, name = self._book.add_chart(_CHART_TYPES[table.drawn_as]), self._sheet.name
        first, last = top + 1, top + len(table.rows[: table.rows_drawn])
        for column in table.drawn_columns:
            position = table.columns.index(column) + 1
            chart.add_series(
                {
                    "name": [name, top, position],
                    "categories": [name, first, 0, last, 0],
                    "values": [name, first, position, last, position],
                    "gap": 60,
                }
            )
        chart.set_title({"name": [name, top - 1, 0], "name_font": {"size": 11}})
        chart.set_legend({"position": "bottom", "none": len(table.drawn_columns) == 1})
        is_rate = table.drawn_as == "stacked" or table.drawn_columns[0].kind == "share"
        values = _RATE_AXIS if is_rate else {}
        if table.drawn_as == "lines":
            chart.set_y_axis(values)
        else:
            chart.set_x_axis(values)
            chart.set_y_axis({"reverse": True})
        chart.set_size({"width": 640, "height": height * _ROW_PIXELS})
        self._sheet.insert_chart(top - 1, len(table.columns) + 2, chart)
