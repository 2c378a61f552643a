from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from gradcast.commands import GradcastCommand
from gradcast.importing.downloads import export_sheet
from gradcast.sheets.writing import csv_chunks, save


class Command(GradcastCommand):
    help = "Write all records of one kind as CSV on standard output, or to a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=list(settings.IMPORTERS))
        parser.add_argument("--output", type=Path, metavar="FILE.xlsx", help="or FILE.csv")
        parser.add_argument("--cohort", type=int, help="only the students of this year")

    def handle(self, *, kind: str, output: Path | None, cohort: int | None, **options: Any) -> None:
        sheet = export_sheet(kind, cohort, None)
        if output:
            save(output, sheet)
        else:
            for chunk in csv_chunks(sheet):
                self.stdout.write(chunk, ending="")
