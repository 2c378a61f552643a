"""Work that the calendar asks for."""

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from gradcast.database import sample_sqlite_tables
from gradcast.installation import Installation, this_installation


def start_daily_jobs() -> None:
    """Queue what is due, at the first call of a day. What fails is due again the next day."""
    today = timezone.localdate()
    if this_installation().daily_jobs_on == today:
        return
    with transaction.atomic():
        if Installation.objects.exclude(daily_jobs_on=today).update(daily_jobs_on=today):
            sample_sqlite_tables()
            for due_jobs in map(import_string, settings.DAILY_JOBS):
                for job in due_jobs(today):
                    job.enqueue(None)
