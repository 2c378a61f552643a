"""What makes SQLite and PostgreSQL behave alike: writers take turns, and plans follow the data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection, transaction

MIGRATION_LOCK = 0x67636D67
RECORDS_LOCK = 0x67637263
# By default the server would take two hours to notice that a lock's machine has vanished.
_KEEP_ALIVE = "SET LOCAL tcp_keepalives_idle = 30; SET LOCAL tcp_keepalives_interval = 5;"


@contextmanager
def writing_records(first: Callable[[], None] = lambda: None) -> Iterator[None]:
    """A transaction that no other writer of records, summaries or forecasts overlaps.

    Whatever is read inside it stays true until it commits. Readers are never blocked.
    SQLite gives this by itself, since its transactions begin IMMEDIATE.
    `first` is called in the transaction, before it waits for its turn.
    """
    with transaction.atomic():
        first()
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute(f"{_KEEP_ALIVE} SELECT pg_advisory_xact_lock(%s)", [RECORDS_LOCK])
        yield


@contextmanager
def session_lock(key: int) -> Iterator[None]:
    """Exclude other machines across several transactions."""
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [key])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


def sample_sqlite_tables() -> None:
    """SQLite gathers no statistics by itself, and plans some joins badly without them."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            # With a limit it takes milliseconds, and keeps no student's values as examples.
            cursor.execute("PRAGMA analysis_limit=1000")
            cursor.execute("ANALYZE")
