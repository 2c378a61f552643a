"""Signs of life, which workers and the scheduler leave in the database."""

import threading
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import Error as DatabaseFault
from django.db import connection, models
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
        Sign.objects.update_or_create({"seen_at": now}, name=name)
        Sign.objects.filter(seen_at__lt=now - _FORGOTTEN_AFTER).delete()


def keep_leaving_signs(name: str) -> None:
    """From a thread, since a worker's main one may be busy for minutes."""

    def for_ever() -> None:
        while True:
            with suppress(DatabaseFault):
                note_alive(name)
            connection.close()
            time.sleep(settings.RUN_LEASE_SECONDS / 3)

    threading.Thread(target=for_ever, name="signs of life", daemon=True).start()
