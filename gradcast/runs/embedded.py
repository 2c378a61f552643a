"""The Celery worker that `serve` keeps beside itself.

It is a child process, because training in a thread of the web process slows every page.
"""

import logging
import os
import shutil
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

logger = logging.getLogger(__name__)
_WATCH_SECONDS = 2
_STANDARD_OUTPUT = 1  # By number, since Celery replaces sys.stdout.
# Two leases without a pulse. A busy worker can miss some, while a library keeps the interpreter.
_PULSES_IN_A_LEASE, _PULSES_MISSED = 3, 6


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
    seconds = settings.RUN_LEASE_SECONDS / _PULSES_IN_A_LEASE
    worker = subprocess.Popen(
        [sys.executable, "-m", __name__, str(seconds)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=Path(__file__).resolve().parents[2],
        env=os.environ | {"GRADCAST_HOME": str(settings.HOME), "C_FORCE_ROOT": "1"},
        start_new_session=True,
    )
    # In a thread of its own: on SQLite, the sweep may be waiting for the hung worker's lock.
    threading.Thread(target=_kill_if_hung, args=[worker, seconds], daemon=True).start()
    return worker


def _kill_if_hung(worker: subprocess.Popen[bytes], seconds: float) -> None:
    heard = threading.Event()

    def listen() -> None:
        while worker.stdout and os.read(worker.stdout.fileno(), 1024):
            heard.set()

    threading.Thread(target=listen, daemon=True).start()
    # Counted and not timed, so that a machine that has slept does not blame its worker.
    missed = 0
    while worker.poll() is None:
        time.sleep(seconds)
        missed = 0 if heard.is_set() else missed + 1
        heard.clear()
        if missed == _PULSES_MISSED:
            logger.warning("The worker hangs. Ending it.")
            worker.kill()


def _send_pulses(seconds: float) -> None:
    """Through a pipe, which neither a locked database nor a full disk can block."""
    while True:
        os.write(_STANDARD_OUTPUT, b".")
        time.sleep(seconds)


def _exit_with_parent() -> None:
    # The pipe closes however the parent ends, a kill included.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_send_pulses, args=[float(sys.argv[1])], daemon=True).start()

    from gradcast.celery import app

    # The worker is the same user as the server. Celery's warning to root adds nothing to that.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    app.worker_main(["--quiet", "worker", "--pool=solo", "--without-mingle", "--without-gossip"])
