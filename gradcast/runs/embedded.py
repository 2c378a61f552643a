"""The Celery worker that `serve` keeps beside itself.

It is a child process, because training in a thread of the web process slows every page.
"""

import logging
import os
import shutil
import subprocess
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

logger = logging.getLogger(__name__)
_WATCH_SECONDS = 2


@contextmanager
def supervised_worker() -> Iterator[None]:
    """Keep a worker alive and sweep runs, as the scheduler does in production."""
    done = threading.Event()
    thread = threading.Thread(target=_supervise, args=[done], name="supervisor", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(timeout=10)


def _supervise(done: threading.Event) -> None:
    from gradcast.celery import sweep_runs

    worker = _start_worker()
    while not done.wait(_WATCH_SECONDS):
        if worker.poll() is not None:
            logger.warning("The worker stopped. Starting another.")
            worker = _start_worker()
        sweep_runs()
    worker.kill()
    worker.wait()


def _start_worker() -> subprocess.Popen[bytes]:
    from django.conf import settings

    # A full disk can leave the broker's routing table empty, and no worker could then start.
    shutil.rmtree(settings.HOME / "queue" / "control", ignore_errors=True)
    return subprocess.Popen(
        [sys.executable, "-m", __name__],
        stdin=subprocess.PIPE,
        cwd=Path(__file__).resolve().parents[2],
        env=os.environ | {"GRADCAST_HOME": str(settings.HOME), "C_FORCE_ROOT": "1"},
        start_new_session=True,
    )


def _exit_with_parent() -> None:
    # The pipe closes however the parent ends, a kill included.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    from gradcast.celery import app

    # The worker is the same user as the server. Celery's warning to root adds nothing to that.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    app.worker_main(["--quiet", "worker", "--pool=solo", "--without-mingle", "--without-gossip"])
