"""The times by which API clients stay in step. Call these inside `writing_records`.

Writers take turns and each takes a later time than the last, so a reader who has seen the clock
at some time has also seen every change up to it, whatever the machines' own clocks say.
"""

from datetime import datetime, timedelta

from django.utils import timezone

from gradcast.installation import Installation, this_installation


def next_change(*also_in: str) -> datetime:
    now, last = timezone.now(), this_installation().changed_at
    moment = max(now, last + timedelta(microseconds=1)) if last else now
    Installation.objects.update(**dict.fromkeys(["changed_at", *also_in], moment))
    return moment


def note_students_left() -> None:
    """A student ID is gone, and no row is left to say so: every client must start again."""
    next_change("students_left_at")


def note_reach_changed() -> None:
    """Students may have moved between caseloads or colleges, whose clients must start again."""
    next_change("reach_changed_at")
