"""Writing tables that spreadsheets open safely and that import again unchanged."""

import csv
import io
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import IO, Any

import pandas as pd
from django.http import FileResponse

from gradcast.errors import RefusalError
from gradcast.frames import each_distinct
from gradcast.phrases import Phrase
from gradcast.sheets.cells import guard, guard_in_workbook

_XLSX_ROWS = 1_048_575
_CHOICES_SHEET = "Lists"


@dataclass
class Sheet:
    """A table to write. Its rows come in parts, so that a large one is never whole in memory."""

    name: str
    headers: Sequence[str]
    parts: Iterable[pd.DataFrame]
    # What a template adds: which columns Excel must leave as typed, and their drop-down lists.
    text_columns: Sequence[str] = ()
    choices: dict[str, list[str]] = field(default_factory=dict)
    width: int = 18
    # Counts its rows, so that too many are refused before any is written.
    count: Callable[[], int] = lambda: 0


def csv_chunks(sheet: Sheet) -> Iterator[str]:
    yield _csv_text([map(guard, sheet.headers)])
    for part in sheet.parts:
        columns = [each_distinct(values, _csv_cell).tolist() for _, values in part.items()]
        yield _csv_text(zip(*columns, strict=True))


def write_csv(file: IO[bytes], sheet: Sheet) -> None:
    # Without the mark, Excel reads UTF-8 as the local code page.
    file.write("\ufeff".encode())
    file.writelines(chunk.encode() for chunk in csv_chunks(sheet))


def write_xlsx(file: IO[bytes], *sheets: Sheet) -> None:
    from xlsxwriter import Workbook

    _check_rows(sheets[0].count())
    with Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        pages = [book.add_worksheet(sheet.name) for sheet in sheets]
        for page, sheet in zip(pages, sheets, strict=True):
            _write_heading(book, page, sheet)
            _write_rows(book, page, sheet)
        if sheets[0].choices:
            _add_choices(book, pages[0], sheets[0])


def download(name: str, file_type: str, *sheets: Sheet) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it)
    if file_type == "csv":
        write_csv(file, sheets[0])
    else:
        file_type = "xlsx"
        write_xlsx(file, *sheets)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.{file_type}")


def _csv_text(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _csv_cell(value: Any) -> str:
    if isinstance(value, str):
        return guard(value.replace("\r\n", "\n").replace("\r", "\n"))
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _write_heading(book: Any, page: Any, sheet: Sheet) -> None:
    bold, as_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    page.freeze_panes(1, 0)
    for column, header in enumerate(sheet.headers):
        style = as_text if header in sheet.text_columns else None
        page.set_column(column, column, max(sheet.width, len(header) + 2), style)
        page.write_string(0, column, guard_in_workbook(header), bold)


def _write_rows(book: Any, page: Any, sheet: Sheet) -> None:
    as_date = book.add_format({"num_format": "yyyy-mm-dd"})
    # The text format keeps a cell from becoming a formula or a number when someone edits it.
    as_text = book.add_format({"num_format": "@"})

    def writer_of(value: Any) -> tuple[Any, Any, Any] | None:
        if isinstance(value, str):
            return (page.write_string, guard_in_workbook(value), as_text) if value else None
        if isinstance(value, date):
            return page.write_datetime, value, as_date
        return page.write_number, value, None

    row = 1
    for part in sheet.parts:
        _check_rows(row - 1 + len(part))
        columns = [each_distinct(values, writer_of).tolist() for _, values in part.items()]
        for cells in zip(*columns, strict=True):
            for column, cell in enumerate(cells):
                if cell:
                    cell[0](row, column, cell[1], cell[2])
            row += 1


def _check_rows(count: int) -> None:
    if count > _XLSX_ROWS:
        raise RefusalError(
            Phrase(
                "An XLSX sheet holds at most %(most)s rows. Export CSV, or one cohort.",
                most=f"{_XLSX_ROWS:,}",
            )
        )


def _add_choices(book: Any, page: Any, sheet: Sheet) -> None:
    from xlsxwriter.utility import xl_range_abs

    lists = book.add_worksheet(_CHOICES_SHEET)
    lists.hide()
    for row, (header, values) in enumerate(sheet.choices.items()):
        for column, value in enumerate(values):
            lists.write_string(row, column, value)
        position = sheet.headers.index(header)
        source = f"={_CHOICES_SHEET}!{xl_range_abs(row, 0, row, len(values) - 1)}"
        # Other spellings import too, so the list suggests and does not forbid.
        rule = {"validate": "list", "source": source, "show_error": False}
        page.data_validation(1, position, _XLSX_ROWS, position, rule)


def save(path: Path, sheet: Sheet) -> None:
    """Write XLSX or CSV, as the name says. An earlier file is replaced only by a finished one."""
    writers: dict[str, Any] = {".xlsx": write_xlsx, ".csv": write_csv}
    if path.suffix.lower() not in writers:
        raise RefusalError(Phrase("The file's name must end in .xlsx or .csv."))
    try:
        with tempfile.TemporaryFile() as draft:
            writers[path.suffix.lower()](draft, sheet)
            draft.seek(0)
            with path.open("wb") as file:
                shutil.copyfileobj(draft, file)
    except OSError as error:
        raise RefusalError(
            Phrase("Cannot write %(path)s: %(strerror)s.", path=path, strerror=error.strerror)
        ) from None
