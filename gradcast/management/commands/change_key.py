from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from gradcast.commands import GradcastCommand, add_old_key_options, read_key
from gradcast.key_change import change_key


class Command(GradcastCommand):
    help = "Encrypt everything anew. First stop the site, and make the new key the present one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_old_key_options(parser, required=True)

    def handle(self, *, old_key_file: Path | None, **options: Any) -> None:
        self.stdout.write(change_key(read_key(old_key_file)))
