from argparse import ArgumentParser
from typing import Any

from gradcast.commands import GradcastCommand
from gradcast.errors import RefusalError
from gradcast.importing import uploads
from gradcast.importing.models import Import, ImportState


class Command(GradcastCommand):
    help = "Take an import back. Records that were edited since keep their edits."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "number", type=int, nargs="?", help="the import's number (default: the latest applied)"
        )

    def handle(self, *, number: int | None, **options: Any) -> None:
        if number is None:
            found = Import.objects.filter(state=ImportState.APPLIED).order_by("-applied_at")
        else:
            found = Import.objects.filter(pk=number)
        source = found.first()
        if source is None:
            raise RefusalError("There is no such import to undo.")
        uploads.run_here(source, uploads.undo_job(source), self.say)
        undo = source.report["undo"]
        for line in undo["kept"]:
            self.say(line)
        self.stdout.write(
            f"Undid import {source.pk}, {source}: {undo['removed']:,} records removed, "
            f"{undo['restored']:,} restored, {undo['kept_count']:,} kept."
        )
