from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import OperationalError
from django.utils.translation import gettext_noop

from gradcast.audit import audit
from gradcast.backups.writing import back_up
from gradcast.commands import GradcastCommand
from gradcast.encryption import is_present_key
from gradcast.installation import is_migrated


class Command(GradcastCommand):
    help = "Write everything but the keys to one file. The site can stay in use."
    # A backup before an upgrade must not itself upgrade.
    readies_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="an earlier backup of this name is replaced")

    def handle(self, *, file: Path, **options: Any) -> None:
        manifest = back_up(file)
        try:
            if is_migrated():
                audit(None, gettext_noop("Made a backup"))
        except OperationalError as error:
            # A full disk, say, is just when a backup is wanted.
            self.say(f"The backup is whole, but the audit log could not note it: {error}")
        self.stdout.write(f"Backed up {manifest.rows:,} rows to {file}.")
        if is_present_key(manifest.key_fingerprint):
            self.say("It does not hold the encryption key or the secret key. Keep those apart.")
        else:
            self.say("The database is encrypted with another key than this process has. Keep that.")
