"""What a run's process holds in the database, where a lease alone would go wrong.

On PostgreSQL, a process that hangs inside its transaction keeps every other writer waiting, so
the sweep must be able to find its session and end it.

On SQLite, no lease can be renewed while anyone's transaction writes. All processes share a
machine there, so a lock on a file tells the sweep which of them live.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from django.core.files import locks
from django.db import connection

from gradcast.runs.models import Run, RunState

_PREFIX = "gradcast run "


def _name(run: Run) -> str:
    return f"{_PREFIX}{run.pk}.{run.attempts}"


def name_transaction(run: Run) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT set_config('application_name', %s, true)", [_name(run)])


def end_abandoned_transactions(now: datetime) -> None:
    if connection.vendor != "postgresql":
        return
    sessions = "FROM pg_stat_activity WHERE datname = current_database() AND application_name"
    with connection.cursor() as cursor:
        # Asked in this order, an attempt that has just begun cannot be taken for abandoned.
        cursor.execute(f"SELECT application_name {sessions} LIKE %s", [f"{_PREFIX}%"])
        names = {name for (name,) in cursor.fetchall()}
        leased = Run.objects.filter(state=RunState.RUNNING, lease_until__gte=now).only("attempts")
        for name in names - set(map(_name, leased)):
            # Only one that waits for its client. A large import's COMMIT may outlast the lease,
            # which cannot be renewed meanwhile.
            stuck = f"{sessions} = %s AND wait_event_type = 'Client'"
            cursor.execute(f"SELECT pg_terminate_backend(pid) {stuck}", [name])


def _lock_file(run: Run) -> Path:
    return Path(connection.settings_dict["NAME"]).with_name(f".{_name(run)}.lock")


@contextmanager
def showing_presence(run: Run) -> Iterator[None]:
    if connection.vendor != "sqlite":
        yield
        return
    try:
        with _lock_file(run).open("wb") as file:
            locks.lock(file, locks.LOCK_EX)
            yield
    finally:
        _lock_file(run).unlink(missing_ok=True)


def is_present(run: Run) -> bool:
    """Whether its process is known to live. Clears up after one that does not."""
    if connection.vendor == "sqlite":
        with suppress(FileNotFoundError):
            with _lock_file(run).open("rb") as file:
                if not locks.lock(file, locks.LOCK_SH | locks.LOCK_NB):
                    return True
            _lock_file(run).unlink()
    return False
