"""Executing a run so that it takes effect once, whatever happens to workers and messages."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db import Error as DatabaseFault
from django.db import connection
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.module_loading import import_string

from gradcast.database import writing_records
from gradcast.errors import RefusalError
from gradcast.outages import explain_outage
from gradcast.phrases import Phrase
from gradcast.runs.holding import name_transaction, showing_presence
from gradcast.runs.models import Run, RunState, fresh_lease

logger = logging.getLogger(__name__)
Listener = Callable[[str], None]
HEARTBEAT_SECONDS = 0.5


class StoppedError(Exception):
    """The run was cancelled, or has been handed to another worker."""


class Work:
    """A job's handle on its run."""

    def __init__(self, run: Run, listener: Listener | None = None) -> None:
        self.run = run
        self.result: dict[str, Any] = {}
        self._listener = listener
        self._stopped = threading.Event()

    def report(self, progress: float, step: str) -> None:
        """Say how far the job is. This is also where a cancelled job stops."""
        if self._listener and step != self.run.step:
            self._listener(step)
        self.run.progress, self.run.step = progress, step
        # Inside a transaction nobody would see the update; the heartbeat carries it.
        if not connection.in_atomic_block:
            self.beat()
        if self._stopped.is_set():
            raise StoppedError

    @contextmanager
    def committing(self) -> Iterator[None]:
        """The job's last act: its writes and the run's success commit together or not at all."""
        with writing_records(first=partial(name_transaction, self.run)):
            yield
            if not self._still_wanted().update(
                state=RunState.SUCCEEDED,
                result=self.result,
                progress=1,
                step="",
                ended_at=timezone.now(),
            ):
                raise StoppedError

    def beat(self) -> None:
        if not self._still_wanted().update(
            lease_until=fresh_lease(), progress=self.run.progress, step=self.run.step
        ):
            self._stopped.set()

    def end(self, state: RunState, error: str = "") -> None:
        self.this_attempt().update(
            state=state, error=error, result=self.result, step="", ended_at=timezone.now()
        )

    def this_attempt(self) -> QuerySet[Run]:
        # The attempt number fences off a worker that was given up for dead and came back.
        return Run.objects.filter(
            pk=self.run.pk, state=RunState.RUNNING, attempts=self.run.attempts
        )

    def _still_wanted(self) -> QuerySet[Run]:
        return self.this_attempt().filter(cancel_requested=False)


def claim_and_execute(run_id: int, listener: Listener | None = None) -> None:
    """Execute a queued run. A second delivery of the same message finds nothing to claim."""
    run = Run.objects.filter(pk=run_id, state=RunState.QUEUED).first()
    if run and Run.objects.filter(pk=run_id, state=RunState.QUEUED, attempts=run.attempts).update(
        state=RunState.RUNNING,
        attempts=F("attempts") + 1,
        lease_until=fresh_lease(),
        started_at=timezone.now(),
    ):
        run.attempts += 1
        execute(run, listener)


def execute(run: Run, listener: Listener | None = None) -> None:
    work = Work(run, listener)
    with showing_presence(run):
        try:
            with _heartbeat(work), translation.override(run.language):
                import_string(run.job)(work, **run.arguments)
        except (StoppedError, KeyboardInterrupt):
            work.end(RunState.CANCELLED)
        except RefusalError as refusal:
            work.end(RunState.FAILED, refusal.args[0])  # str() would flatten a phrase.
        except Exception as error:
            _fail(work, error)


def _fail(work: Work, error: Exception) -> None:
    run = work.run
    if outage := explain_outage(error):
        logger.warning("Run %s was interrupted.", run.pk, exc_info=error)
        connection.close()
        # With attempts left, the lease runs out and the sweep starts the run again.
        if run.attempts >= run.max_attempts:
            work.end(RunState.FAILED, Phrase("Nothing was changed. %(reason)s", reason=outage))
        return
    logger.error("Run %s crashed.", run.pk, exc_info=error)
    work.end(
        RunState.FAILED,
        Phrase(
            "Something unexpected went wrong, and nothing was changed. The log has the "
            "details under run %(number)s.",
            number=run.pk,
        ),
    )


@contextmanager
def _heartbeat(work: Work) -> Iterator[None]:
    done = threading.Event()

    def keep_lease() -> None:
        while not done.wait(HEARTBEAT_SECONDS):
            try:
                work.beat()
            except DatabaseFault:
                connection.close()
        connection.close()

    thread = threading.Thread(target=keep_lease, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
