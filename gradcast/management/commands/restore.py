from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from gradcast.backups.restoring import restore
from gradcast.commands import GradcastCommand, add_old_key_options, read_key


class Command(GradcastCommand):
    help = "Fill an empty installation from a backup, whichever database that was made of."
    # Not before the file has been found to be a backup.
    readies_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        add_old_key_options(parser, required=False)

    def handle(
        self, *, file: Path, old_key_file: Path | None, old_key_lost: bool, **options: Any
    ) -> None:
        manifest = restore(file, self.say, old_key=read_key(old_key_file), key_is_lost=old_key_lost)
        self.stdout.write(f"Restored {manifest.rows:,} rows, as of {manifest.made_at}.")
