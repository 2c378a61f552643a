"""Filling an installation with synthetic records, and readying the demo that `serve` shows."""

import pandas as pd
from django.conf import settings
from django.db.models import Count
from django.utils import timezone
from django.utils.module_loading import import_string

from gradcast.accounts.models import Account
from gradcast.errors import RefusalError
from gradcast.importing import uploads
from gradcast.importing.options import Options
from gradcast.installation import Installation, is_synthetic
from gradcast.runs.execution import Listener
from graduates.models import Major, Student
from mining.curriculum.findings import analysing_job
from mining.demo.office import staff_the_office
from mining.demo.records import synthetic_records
from mining.jobs import training_job
from mining.models import GRADUATION_STUDY, TrainedModel

DEMO_STUDENTS = 5_000
MOST_STUDENTS = 2_000_000
DEMO_PASSWORD = "gradcast-demo"
_STUDENTS_IN_A_FILE = 25_000


def fill_installation(students: int, seed: int, say: Listener) -> None:
    if not 1 <= students <= MOST_STUDENTS or seed < 0:
        raise RefusalError(f"Ask for 1 to {MOST_STUDENTS:,} students, and a seed of 0 or more.")
    if Student.objects.exists():
        raise RefusalError("This installation has students already. Synthetic ones would mix in.")
    Installation.objects.update_or_create({"synthetic": True}, id=1)
    for first in range(0, students, _STUDENTS_IN_A_FILE):
        count = min(_STUDENTS_IN_A_FILE, students - first)
        for kind, rows in synthetic_records(first, count, seed, timezone.localdate()).items():
            import_synthetic(kind, rows, say)
    for fill in map(import_string, settings.DEMO_FILLERS):
        fill(seed, say)


def import_synthetic(kind: str, rows: pd.DataFrame, say: Listener) -> None:
    say(f"Importing {len(rows):,} rows of synthetic {kind}")
    data = rows.to_csv(index=False).encode()
    source = uploads.receive(
        kind=kind, file_name=f"synthetic-{kind}.csv", data=data, options=Options()
    )
    uploads.run_here(source, uploads.import_job(source, apply=True))


def prepare_demo(say: Listener) -> str:
    """Do whatever the demo still lacks, and say how to sign in."""
    if not Student.objects.exists():
        fill_installation(DEMO_STUDENTS, 0, say)
    if not is_synthetic():
        raise RefusalError("The demo's folder holds real records, so it gets no known passwords.")
    if not Account.objects.exists():
        staff_the_office(DEMO_PASSWORD)
    if not TrainedModel.objects.exists():
        training_job(publish=True).run_here(say)
        # The worker does these, so that the site is up sooner.
        training_job(study=GRADUATION_STUDY, publish=True).enqueue(None)
        for major in Major.objects.annotate(size=Count("students")).order_by("-size")[:2]:
            analysing_job(major).enqueue(None)
        training_job(study="partnerships").enqueue(None)
    return (
        "The records are synthetic. Sign in as admin, counsellor or viewer, "
        f"with the password {DEMO_PASSWORD}"
    )
