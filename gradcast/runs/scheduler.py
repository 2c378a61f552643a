"""Celery beat's scheduler."""

from typing import Any

from celery.beat import Scheduler


class DirectScheduler(Scheduler):
    """Runs its tasks itself, and keeps no file.

    In the queue, the sweep would wait behind the very runs that it has to rescue.
    """

    producer = None  # Or each tick would first wait for the broker.

    def apply_entry(self, entry: Any, producer: None = None) -> None:
        self.app.tasks[entry.task]()
