"""Imports take effect in the order in which they were accepted, so that newer values win."""

import time

from django.db.models import Q
from django.utils import timezone

from gradcast.phrases import Phrase
from gradcast.runs.execution import Work, claim_and_execute
from gradcast.runs.models import ACTIVE_STATES, Run, RunState
from gradcast.runs.queue import sweep

_WRITES = Q(job="gradcast.importing.pipeline.process", arguments__apply=True) | Q(
    job="gradcast.importing.pipeline.undo"
)
_LOOK_SECONDS = 0.2


def let_earlier_imports_end(work: Work) -> None:
    active = Run.objects.filter(_WRITES, state__in=ACTIVE_STATES)
    # A command's run is never started again, and nobody could take it over if it hung.
    earlier = active.filter(pk__lt=work.run.pk, max_attempts__gt=1).order_by("pk")
    while first := earlier.first():
        work.report(0, Phrase("Waiting for an earlier import"))
        if first.state == RunState.QUEUED:
            _execute_here(first)  # This may be the only worker, or there may be none.
            continue
        if first.lease_until < timezone.now():
            sweep()
        time.sleep(_LOOK_SECONDS)


def _execute_here(run: Run) -> None:
    claim_and_execute(run.pk)
    # Ctrl-C was meant for the command, and not for someone else's import.
    interrupted = Run.objects.filter(pk=run.pk, state=RunState.CANCELLED, cancel_requested=False)
    if interrupted.update(state=RunState.QUEUED, ended_at=None):
        raise KeyboardInterrupt
