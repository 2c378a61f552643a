"""Starting, cancelling and rescuing runs."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone, translation

from gradcast.accounts.models import Account
from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.runs.execution import Listener, claim_and_execute, execute
from gradcast.runs.holding import end_abandoned_transactions, is_present
from gradcast.runs.models import ACTIVE_STATES, Run, RunState, fresh_lease

logger = logging.getLogger(__name__)
# While a command executes a run, the runs that it must execute afterwards.
_following: ContextVar[list[Run] | None] = ContextVar("following", default=None)


@dataclass(frozen=True)
class Job:
    """Work to be done, by a worker (`enqueue`) or by this process (`run_here`)."""

    function: str
    title: str
    arguments: dict[str, Any] = field(default_factory=dict)

    def enqueue(self, owner: Account | None) -> Run:
        run = self._create(owner=owner)
        transaction.on_commit(partial(wake_worker, run.pk))
        return run

    def follow(self) -> None:
        """Have it done once this transaction commits, unless the same job is already waiting."""
        # Stored with the write that asks for it, so that no fault can come between the two.
        run = self._create()
        transaction.on_commit(lambda: _start_unless_repeated(run), robust=True)

    def run_here(
        self, listener: Listener | None = None, on_start: Callable[[Run], object] | None = None
    ) -> Run:
        """Execute at once, with what follows. Raises RefusalError unless this run succeeds."""
        # One attempt only: a command that was killed must not take effect later by itself.
        run = self._create(
            state=RunState.RUNNING, attempts=1, max_attempts=1, started_at=timezone.now()
        )
        if on_start:
            on_start(run)
        following: list[Run] = []
        outer = _following.set(following)
        try:
            execute(run, listener)
            for each in following:  # Which may grow meanwhile.
                claim_and_execute(each.pk, listener)
                failed = Run.objects.filter(pk=each.pk, state=RunState.FAILED)
                for error in failed.values_list("error", flat=True):
                    logger.warning("%s: %s", each.title, error)
        finally:
            _following.reset(outer)
        run.refresh_from_db()
        if run.state != RunState.SUCCEEDED:
            raise RefusalError(run.error or Phrase("The run was cancelled. Nothing was changed."))
        return run

    def _create(self, **fields: Any) -> Run:
        return Run.objects.create(
            job=self.function,
            title=self.title,
            arguments=self.arguments,
            language=translation.get_language() or settings.LANGUAGE_CODE,
            lease_until=fresh_lease(),
            **fields,
        )


def _start_unless_repeated(run: Run) -> None:
    following = _following.get()
    same = Run.objects.filter(state=RunState.QUEUED, job=run.job, arguments=run.arguments)
    # A command counts only on what it will execute itself: there may be no worker.
    others = same if following is None else same.filter(pk__in=[each.pk for each in following])
    # One that still waits now, after the commit, will see what was written.
    if others.filter(pk__lt=run.pk).exists():
        same.filter(pk=run.pk).delete()
    elif following is None:
        wake_worker(run.pk)
    else:
        following.append(run)


def wake_worker(run_id: int) -> None:
    send_task("gradcast.execute_run", run_id)


def send_task(name: str, key: int, times: int = 1) -> None:
    from gradcast.celery import app

    try:
        impatient = {"max_retries": 0, "socket_timeout": 2}
        with app.connection_for_write(transport_options=impatient) as broker:
            for _ in range(times):
                app.tasks[name].apply_async([key], connection=broker)
    except Exception as error:
        # Whatever is wrong with the broker, a run is stored and the sweep will wake it.
        logger.warning("%s(%s) is not sent: the broker cannot be reached (%s).", name, key, error)


def cancel(run: Run) -> None:
    """Stop a run. Once this returns, the run can no longer change anything."""
    this = Run.objects.filter(pk=run.pk)
    stopped = this.filter(state=RunState.QUEUED).update(
        state=RunState.CANCELLED, cancel_requested=True, ended_at=timezone.now()
    ) or this.filter(state=RunState.RUNNING).update(cancel_requested=True)
    run.refresh_from_db()
    if not stopped:
        raise RefusalError(Phrase("This run has already ended."))


def sweep() -> None:
    """Take back runs whose worker died, and wake workers for runs whose message was lost."""
    now = timezone.now()
    end_abandoned_transactions(now)  # First, since one may have locked its run's row.
    overdue = Run.objects.filter(state__in=ACTIVE_STATES, lease_until__lt=now)
    silent = [run.pk for run in overdue.only("attempts") if not is_present(run)]
    if not silent:
        return
    overdue = overdue.filter(pk__among=silent)
    abandoned = overdue.filter(state=RunState.RUNNING)
    abandoned.filter(cancel_requested=True).update(state=RunState.CANCELLED, ended_at=now)
    abandoned.filter(attempts__gte=F("max_attempts")).update(
        state=RunState.FAILED,
        ended_at=now,
        error=Phrase(
            "The process doing this work stopped before it finished. Nothing was changed."
        ),
    )
    abandoned.update(state=RunState.QUEUED, progress=0, step=Phrase("Waiting to start again"))
    waiting = list(overdue.filter(state=RunState.QUEUED).values_list("pk", flat=True))
    Run.objects.filter(pk__among=waiting, state=RunState.QUEUED).update(lease_until=fresh_lease())
    for run_id in waiting:
        wake_worker(run_id)
