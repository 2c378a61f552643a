"""What every Gradcast command shares."""

import io
import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from gradcast.errors import RefusalError
from gradcast.installation import make_ready
from gradcast.outages import explain_outage
from gradcast.sheets.limits import MAX_BYTES, check_size


class GradcastCommand(BaseCommand):
    """Readies the data folder first, and turns a refusal into a message and exit status 1."""

    requires_system_checks: list[str] = []
    readies_database = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> Any:
        # `--dem` must not pass for `--demo`, which is acted on before options are parsed.
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def execute(self, *args: Any, **options: Any) -> Any:
        self.stderr.style_func = None
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            if self.readies_database:
                make_ready()
            return super().execute(*args, **options)
        except RefusalError as refusal:
            raise CommandError(refusal) from None
        except BrokenPipeError:
            # The reader, such as `head`, has had enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except Exception as error:
            if outage := explain_outage(error):
                raise CommandError(f"{outage} ({str(error).strip()})") from error
            raise

    def say(self, message: str) -> None:
        """Progress goes to standard error, so that standard output stays data."""
        self.stderr.write(message)


def read_file(file: Path) -> tuple[str, bytes]:
    """A file's name and content."""
    try:
        check_size(file.stat().st_size)
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)  # A pipe has no size to check first.
    except OSError as error:
        raise RefusalError(f"Cannot read {file}: {error.strerror}.") from None
    return file.name.encode(errors="replace").decode(), data


def add_old_key_options(parser: ArgumentParser, *, required: bool) -> None:
    # A file, since other users of the machine can see a command's arguments.
    choice = parser.add_mutually_exclusive_group(required=required)
    choice.add_argument(
        "--old-key-file", type=Path, metavar="FILE", help="a file that holds the earlier key"
    )
    choice.add_argument(
        "--old-key-lost",
        action="store_true",
        help="give up ID numbers, stored files and the list of erased IDs, and keep the rest",
    )


def read_key(file: Path | None) -> str | None:
    if file is None:
        return None
    if key := read_file(file)[1].decode("utf-8-sig", errors="replace").strip():
        return key
    raise RefusalError(f"{file} is empty.")
