"""The `gradcast` command, which is also `manage.py`."""

import atexit
import gc
import os
import sys

from gradcast.home import data_folder


def main() -> None:
    # Looking for garbage among the libraries, as they load and at exit, is a fifth of a command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gradcast.settings")
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:
        _point_at_demo_folder()

    from django.core.management import execute_from_command_line

    execute_from_command_line(["gradcast", *sys.argv[1:]])


def _point_at_demo_folder() -> None:
    """Keep the demo's synthetic records and known passwords away from real data."""
    os.environ["GRADCAST_HOME"] = str(data_folder() / "demo")
    os.environ.pop("DATABASE_URL", None)
    os.environ.pop("REDIS_URL", None)
