import re
from datetime import date, timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from gradcast.models import AuditEntry, BadRows, Import, ImportFile, Run
from graduates import erasing
from graduates.models import Cohort, Erasure, Retention, Student
from graduates.retention import Overdue, due_passes
from graduates.traces import Traces, _whole_name, _whole_number
from tests.actions import THIS_YEAR, attempt, bring, exported, finish_runs, logged, undo
from tests.graduates.test_privacy import PERSONAL, everything_stored, quentin  # noqa: F401

PAGE = "/office/upkeep/"


def run_the_pass():
    for job in due_passes(date.today()):
        job.enqueue(None)
    return finish_runs()


def ago(days):
    return timezone.now() - timedelta(days)


@pytest.fixture
def cohorts(office):
    rows = [f"Y{years},Name {years},{THIS_YEAR - years}" for years in (2, 3, 4)]
    return bring("graduates", "\n".join(["student_id,name,cohort", *rows, "U1,No cohort,"]))


def test_by_default_only_expired_sign_ins_are_deleted(cast, cohorts):
    Import.objects.update(created_at=ago(9_000))
    Run.objects.update(ended_at=ago(9_000))
    AuditEntry.objects.update(at=ago(9_000))
    assert run_the_pass() == []
    Session.objects.create(session_key="old", expire_date=ago(1))
    run_the_pass()
    assert AuditEntry.objects.latest("pk").detail == "Expired sign-ins: 1"
    assert (Student.objects.count(), ImportFile.objects.count(), Run.objects.count()) == (4, 1, 2)
    assert cast.admin.browser.get(PAGE).status_code == 200


def test_limits_are_saved_only_once_their_effect_has_been_shown(cast, cohorts):
    def post(**posted):
        return cast.admin.browser.post(PAGE, {"form": "retention", **posted})

    assert "Students: 2" in post(student_years=2).text
    assert "Students: 3" in post(student_years=1, confirmed="2,,,").text
    for bad in ({"student_years": 0}, {"audit_days": 7}, {"run_days": 10**12}, {"file_days": "x"}):
        assert post(**bad, confirmed=",,,").context["retention"].errors
    assert not Retention.objects.exists()
    assert post(student_years=2, confirmed="2,,,").status_code == 302
    assert logged("Changed how long things are kept") == [("admin", "")]

    Cohort.objects.filter(year=THIS_YEAR - 4).update(state="open")
    run_the_pass()
    assert AuditEntry.objects.latest("pk").detail.startswith("Students: 1")
    assert exported("graduates", "student_id") == ["U1", "Y2", "Y4"]
    assert Overdue(Retention.present(), date(THIS_YEAR, 12, 31)).students().count() == 0
    assert Overdue(Retention.present(), date(THIS_YEAR + 1, 1, 1)).students().count() == 1


def test_students_are_erased_as_thoroughly_as_one_is(cast, colleges, quentin):  # noqa: F811
    Student.objects.filter(number__in=["Q4711", "N2"]).update(
        cohort=Cohort.objects.create(year=THIS_YEAR - 9)
    )
    Retention.objects.create(id=1, student_years=5)
    assert [run.state for run in run_the_pass()] == ["succeeded"]
    stored = everything_stored()
    assert [each for each in [*PERSONAL, "Student 2"] if each in stored] == []
    assert Erasure.objects.count() == 3
    undo(Import.objects.get(kind="grades"))
    assert exported("grades") == []


def test_a_limit_that_is_lifted_during_a_pass_saves_the_students(cohorts, monkeypatch):
    def lift(students):
        Retention.objects.update(student_years=None)
        return Traces(students)

    Retention.objects.create(id=1, student_years=1)
    monkeypatch.setattr(erasing, "Traces", lift)
    assert "changed meanwhile" in run_the_pass()[0].error
    assert Student.objects.count() == 4


def test_old_files_runs_and_audit_entries_go_and_their_imports_stay(cast, cohorts):
    refused = attempt("graduates", "student_id,email\nY2,bad")
    Import.objects.update(created_at=ago(31))
    Run.objects.update(ended_at=ago(11))
    AuditEntry.objects.update(at=ago(181))
    newer = bring("graduates", "student_id\nNew")
    Import.objects.filter(pk=newer.pk).update(created_at=ago(30))
    Retention.objects.create(id=1, file_days=30, run_days=10, audit_days=180)
    [run] = run_the_pass()
    assert (ImportFile.objects.get().source, BadRows.objects.count()) == (newer, 0)
    assert {*Run.objects.all()} == {newer.run, run}
    assert AuditEntry.objects.count() == 2
    for source in (cohorts, refused):
        for path in (source.get_absolute_url(), f"/api/v1/imports/{source.pk}/"):
            assert cast.admin.browser.get(path).status_code == 200
    undo(cohorts)
    assert exported("graduates", "student_id") == ["New"]


def test_the_index_finds_just_what_a_search_for_each_trace_would(office):
    numbers = ["085", "000", "0-7", "A.1", "学7", "7"]
    names = ["王伟", "王 芳", "Al Roe", "O'Al", "İl", "买·提"]
    students = Student.objects.bulk_create(
        Student(number=number, name=name) for number, name in zip(numbers, names, strict=True)
    )
    each = [
        (Traces([student.pk]), f"{_whole_number(student.number)}|{_whole_name(student.name)}")
        for student in students
    ]
    together = Traces([student.pk for student in students])
    pieces = [*numbers, *names, *"0.-: \n王伟芳a_", "85", "AL", "roe", "il"]

    @settings(max_examples=200)
    @given(st.lists(st.sampled_from(pieces), max_size=5).map("".join))
    def agrees(text):
        found = [bool(re.search(pattern, text, re.IGNORECASE)) for _, pattern in each]
        assert [traces.are_in(text) for traces, _ in each] == found
        assert together.are_in(text) == any(found)

    agrees()
