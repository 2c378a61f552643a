"""Fills the current installation with a large synthetic office: python -m ... STUDENTS.

It has the demo's students, spread over 12 colleges and 60 majors, with 40 grades each, a
counsellor for every 200, an employer for every 10, contacts, submissions, a survey and a snapshot,
and the demo's postings and partnerships. A tenth of the unplaced have wishes and a search.
"""

import os
import sys
from datetime import timedelta

import django
import numpy as np
import pandas as pd

_AT_ONCE, _GRADES_EACH, _CASELOAD = 10_000, 40, 200


def _widened(records: dict[str, pd.DataFrame], first: int, students: int) -> None:
    random, roster = np.random.default_rng(first), records["graduates"]
    serial = np.arange(first, first + len(roster))
    major = serial * 60 // students
    roster["major"] = [f"Major {each + 1}" for each in major]
    roster["college"] = [f"College {each // 5 + 1}" for each in major]
    roster["counsellor"] = [f"counsellor{each // _CASELOAD}" for each in serial]
    roster["name"] += [f" {each:x}" for each in random.integers(0, 256, len(roster))]

    grades = records["grades"]
    copies = [
        grades.assign(
            course_code=grades["course_code"] + copy, course_name=grades["course_name"] + copy
        )
        for copy in ("", " II", " III", " IV")
    ]
    records["grades"] = pd.concat(copies).groupby("student_id").head(_GRADES_EACH)
    outcomes = records["outcomes"]
    branch = random.integers(0, students // 1_200 + 1, len(outcomes)).astype(str)
    outcomes["employer"] = outcomes["employer"].where(
        outcomes["employer"] == "", outcomes["employer"] + ", branch " + branch
    )


def main(students: int) -> None:
    from django.conf import settings
    from django.utils import timezone
    from django.utils.module_loading import import_string

    from employment import counselling, review
    from employment.models import Channel, Destination, Snapshot, Submission
    from employment.open_outcomes import outcome_is_open
    from employment.snapshots import freezing_job
    from gradcast.importing import uploads
    from gradcast.importing.options import Options
    from gradcast.installation import Installation, make_ready
    from gradcast.models import Account
    from graduates.models import College, Major, Student
    from mining.curriculum.findings import analysing_job
    from mining.demo.records import synthetic_records
    from mining.jobs import comparison_job, training_job
    from postings.models import Posting, Search, Survey, Wishes
    from postings.surveys import start_survey

    make_ready()
    today = timezone.localdate()
    Installation.objects.update_or_create({"synthetic": True}, id=1)
    names = [f"counsellor{each}" for each in range(students // _CASELOAD + 1)]
    roles = dict.fromkeys(names, "counsellor") | {"admin": "admin", "dean": "admin", "robot": "api"}
    accounts = {name: Account.objects.create_user(name, role=role) for name, role in roles.items()}
    for first in range(0, students, _AT_ONCE):
        records = synthetic_records(first, min(_AT_ONCE, students - first), 1, today)
        _widened(records, first, students)
        for kind, rows in records.items():
            data = rows.to_csv(index=False).encode()
            source = uploads.receive(kind=kind, file_name=kind, data=data, options=Options())
            uploads.run_here(source, uploads.import_job(source, apply=True))
    for fill in map(import_string, settings.DEMO_FILLERS):
        fill(1, str)
    accounts["dean"].limit_to([College.objects.get(name="College 1")])
    training_job(publish=True).run_here()
    training_job(study="graduation", publish=True).run_here()
    analysing_job(Major.objects.get(name="Major 1")).run_here()
    training_job(study="partnerships").run_here()
    comparison_job(algorithms=["id3"]).run_here()

    admin, counsellor = accounts["admin"], accounts["counsellor0"]
    waiting = list(Student.objects.filter(outcome_is_open()).values_list("pk", flat=True))
    for week in range(8):
        reached = Student.objects.among(waiting[week % 4 :: 3])
        on = today - timedelta(weeks=week)
        counselling.log_contact(
            students=reached, on=on, channel=Channel.CALL, note="Talked.", by=admin
        )
    counselling.set_next_step(students=waiting[::9], step="Call again", on=today, by=admin)
    for pk in waiting[::50]:
        signed = Submission(student_id=pk, destination=Destination.objects.get(code="10"))
        review.submit(submission=signed, by=counsellor)
    jobs = list(Posting.objects.values_list("title", flat=True).distinct())
    for count, pk in enumerate(waiting[::10]):
        wished, sought = jobs[count % len(jobs)], jobs[count // 7 % len(jobs)]
        Wishes.objects.create(student_id=pk, work=wished, cities=["", "Beijing"][count % 2])
        Search.objects.create(student_id=pk, words=f"junior {sought}")
    survey = Survey(name="Where now?", ends_on=today + timedelta(weeks=4))
    start_survey(survey=survey, students=Student.objects.filter(cohort=today.year), by=admin)
    snapshot = Snapshot.objects.create(name="Frozen", cohort=today.year - 1, as_of=today)
    freezing_job(snapshot).run_here()


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "gradcast.settings"
    django.setup()
    main(int(sys.argv[1]))
