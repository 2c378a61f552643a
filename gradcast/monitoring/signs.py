"""Signs of life, which workers and the scheduler leave in the database."""

import os
import threading
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import Error as DatabaseFault
from django.db import IntegrityError, connection, models
from django.utils import timezone

SCHEDULER = "scheduler"
_FORGOTTEN_AFTER = timedelta(days=1)


class Sign(models.Model):
    name = models.CharField(max_length=300, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @property
    def is_recent(self) -> bool:
        return timezone.now() - self.seen_at < timedelta(seconds=2 * settings.RUN_LEASE_SECONDS)


def note_alive(name: str) -> None:
    """Writes only when the last sign has aged, since on SQLite writers wait for each other."""
    now = timezone.now()
    lately = now - timedelta(seconds=settings.RUN_LEASE_SECONDS / 4)
    if not Sign.objects.filter(name=name, seen_at__gte=lately).exists():
        # With no transaction, a process that hangs just here leaves no row locked.
        if not Sign.objects.filter(name=name).update(seen_at=now):
            with suppress(IntegrityError):
                Sign.objects.create(name=name, seen_at=now)
        Sign.objects.filter(seen_at__lt=now - _FORGOTTEN_AFTER).delete()


def keep_leaving_signs(name: str) -> None:
    """From a thread, since a worker's main one may be busy for minutes."""
    connected = threading.Lock()
    # A pool's new child must not inherit this connection, nor a lock that the driver holds.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=connected.acquire,
            after_in_parent=connected.release,
            after_in_child=connected.release,
        )

    def for_ever() -> None:
        while True:
            with connected:
                with suppress(DatabaseFault):
                    note_alive(name)
                connection.close()
            time.sleep(settings.RUN_LEASE_SECONDS / 3)

    threading.Thread(target=for_ever, name="signs of life", daemon=True).start()
