"""The demo's accounts, and a few synthetic weeks of their work."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from courses.models import CourseGroup, GroupHours
from employment import counselling, review
from employment.models import Channel, Destination, Submission
from employment.open_outcomes import outcome_is_open
from gradcast.accounts.models import Account, Role
from graduates import caseloads
from graduates.models import Cohort, Major, Student

_CASELOAD = 200
_NOTES = [
    (Channel.MEETING, "Went through the CV, and picked three openings to apply for."),
    (Channel.CALL, "Preparing for the postgraduate exam, and has applied nowhere else."),
    (Channel.MESSAGE, "Has a second interview next week."),
]
_HOURS = {
    "Mathematics": 160,
    "Languages": 128,
    "Science": 96,
    "Software": 176,
    "Systems": 112,
    "Practice": 64,
}
_NEW_HOURS = {"Science": 64, "Practice": 96}
_STEPS = ["Review the new CV", "Ask how the interview went", "Send the job fair's list"]


@transaction.atomic
def staff_the_office(password: str) -> None:
    admin = Account.objects.create_user("admin", password, role=Role.ADMIN)
    Account.objects.create_user("viewer", password, role=Role.VIEWER)
    graduating = Student.objects.filter(cohort=Cohort.objects.graduating())
    in_order = list(graduating.order_by("college", "number").values_list("pk", flat=True))
    for turn, name in enumerate(["counsellor", "counsellor2", "counsellor3", "counsellor4"]):
        counsellor = Account.objects.create_user(name, password, role=Role.COUNSELLOR)
        theirs = Student.objects.among(in_order[turn * _CASELOAD :][:_CASELOAD])
        caseloads.assign(students=theirs, counsellor=counsellor, by=admin)
    _plan_hours()
    _do_some_weeks(Account.objects.get(username="counsellor"), admin)


def _plan_hours() -> None:
    """The last two cohorts to graduate had more practice than those before."""
    first, changed = min(Cohort.objects.years()), timezone.localdate().year - 2
    groups = dict(CourseGroup.objects.values_list("name", "pk"))
    for major in Major.objects.all():
        for cohort, hours in ((first, _HOURS), (changed, _NEW_HOURS)):
            GroupHours.objects.bulk_create(
                GroupHours(major=major, cohort=cohort, group_id=groups[name], hours=n)
                for name, n in hours.items()
            )


def _do_some_weeks(counsellor: Account, admin: Account) -> None:
    today = timezone.localdate()
    waiting = list(Student.objects.visible_to(counsellor).filter(outcome_is_open()).order_by("pk"))
    for turn, student in enumerate(waiting[::2]):
        channel, note = _NOTES[turn % len(_NOTES)]
        on, this = today - timedelta(turn * 7 % 45), Student.objects.filter(pk=student.pk)
        counselling.log_contact(students=this, on=on, channel=channel, note=note, by=counsellor)
        if turn < 2 * len(_STEPS):
            step, due = _STEPS[turn % len(_STEPS)], today + timedelta(turn * turn - 2)
            counselling.set_next_step(students=[student.pk], step=step, on=due, by=counsellor)
    for turn, student in enumerate(waiting[1:9:2]):
        submission = Submission(
            student=student,
            destination=Destination.objects.get(code="10"),
            employer=f"Example Studio {turn + 1}",
            job_title="Test engineer",
            city="Hangzhou",
            monthly_salary=7_000 + 500 * turn,
        )
        review.submit(submission=submission, by=counsellor)
        if turn == 0:
            review.send_back(
                submission=submission, reason="The contract's date is missing.", by=admin
            )
