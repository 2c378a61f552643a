from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.conf import settings

from gradcast.commands import GradcastCommand, read_file
from gradcast.importing import uploads
from gradcast.importing.console import counts_line, report_lines
from gradcast.importing.downloads import bad_rows_sheet
from gradcast.importing.options import DATE_ORDERS, DECIMAL_MARKS, LEAVE_OUT, Options
from gradcast.sheets.writing import save


def _pair(text: str) -> tuple[str, str]:
    header, equals, field = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError("write it as 'Header=field'")
    return header.strip(), field.strip().lower() or LEAVE_OUT


class Command(GradcastCommand):
    help = "Import a file. Exits 0 if it is applied, and 1 if it is refused."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("kind", choices=list(settings.IMPORTERS))
        add("file", type=Path)
        add("--dry-run", action="store_true", help="show what would change, and write nothing")
        add(
            "--accept-new",
            action="store_true",
            help="keep unknown columns as extra attributes, and unknown statuses as new classes",
        )
        add("--skip-bad-rows", action="store_true", help="import the good rows of a faulty file")
        add(
            "--map",
            type=_pair,
            action="append",
            default=[],
            dest="mapping",
            metavar="'Header=field'",
            help="say which field a column is; 'ignore' leaves it out, 'extra' keeps it",
        )
        add("--sheet", default="", help="the workbook's sheet to read")
        add("--date-order", default="", choices=list(DATE_ORDERS), help="for dates like 03/11/2026")
        add(
            "--decimal-mark", default="", choices=list(DECIMAL_MARKS), help="for numbers like 1,234"
        )
        add("--bad-rows", type=Path, metavar="FILE.xlsx", help="write the bad rows, to correct")

    def handle(self, *, kind: str, file: Path, dry_run: bool, **given: Any) -> None:
        given["mapping"] = dict(given["mapping"])
        options = Options(**{field.name: given[field.name] for field in fields(Options)})
        name, data = read_file(file)
        source = uploads.receive(kind=kind, file_name=name, data=data, options=options)
        try:
            uploads.run_here(source, uploads.import_job(source, apply=not dry_run), self.say)
        finally:
            for line in report_lines(source):
                self.say(line)
            if given["bad_rows"] and source.counts.get("bad"):
                save(given["bad_rows"], bad_rows_sheet(source, None))
        outcome = "Dry run, nothing written" if dry_run else f"Applied as import {source.pk}"
        self.stdout.write(f"{outcome}: {counts_line(source)}")
