import json
from datetime import date

import pytest
from django.apps import apps
from django.db import models
from django.http import QueryDict
from django.urls import reverse

from employment.models import Snapshot
from employment.snapshots import freezing_job
from gradcast.encryption import decrypt
from gradcast.importing.history import unpack_frames
from gradcast.models import Import
from gradcast.runs.daily import start_daily_jobs
from graduates.merging import merge_students
from graduates.models import Erasure, Student
from graduates.traces import Traces
from mining.models import UploadedTable
from mining.studies.uploaded import receive_table
from tests.actions import (
    THIS_YEAR,
    act,
    attempt,
    bring,
    exported,
    finish_runs,
    listed,
    logged,
    student,
    talk_to,
    tell,
    train,
    undo,
)

pytestmark = pytest.mark.usefixtures("colleges")
PERSONAL = ["Q4711", "Q0815", "Quentin", "q@example.edu", "His secret", "Zither"]


def everything_stored():
    """Every cell of every table as text, with files and packed history opened."""

    def opened(content):
        content = bytes(content) if bytes(content).startswith(b"PK") else decrypt(content)
        if not content.startswith(b"PK"):
            return content.decode(errors="replace")
        return [frame.to_dict() for frame in unpack_frames(content)[1].values()]

    return str(
        [
            [
                opened(v) if isinstance(f, models.BinaryField) else v
                for f, v in zip(model._meta.concrete_fields, row, strict=True)
            ]
            for model in apps.get_models()
            for row in model._default_manager.values_list()
        ]
    )


@pytest.fixture
def quentin(cast):
    header = "student_id,name,email,cohort,counsellor,id_card,Instrument"
    row = f"Q0815,Quentin Roe,q@example.edu,{THIS_YEAR},owner,99010120050101123X,Zither"
    bring("graduates", f"{header}\n{row}\nN9,Nine,,{THIS_YEAR},,,", accept_new=True)
    bring("grades", "student_id,course_code,score\nQ0815,C1,77\nN9,C1,66")
    bring("awards", "name,competition\nQuentin Roe,Chess")
    attempt("graduates", "student_id,email\nQ0815,q@example.edu or so")
    attempt("graduates", f"student_id,cohort\nN9,{THIS_YEAR}", apply=False)
    act(cast.admin, "Q0815", "change-id", number="Q4711")
    act(cast.admin, "Q4711", "reveal")
    talk_to(cast.owner, "Q4711", note="His secret")
    tell(cast.owner, "Q4711", "70")
    cast.admin.browser.post(
        f"/admin/courses/grade/{student('Q4711').grades.get().pk}/delete/", {"post": "yes"}
    )
    receive_table(file_name="table", data=b"who,x\nQuentin Roe,1")
    receive_table(file_name="other", data=b"who,x\nNine,1")
    train()
    train()
    freezing_job(
        Snapshot.objects.create(name="Now", cohort=THIS_YEAR, as_of=date.today())
    ).run_here()
    return student("Q4711")


def erase(cast, number):
    assert "not their ID" in act(cast.admin, number, "erase", number="N1")
    assert not act(cast.admin, number, "erase", number=number)
    assert finish_runs()[0].state == "succeeded"


def test_erasure_leaves_no_trace_and_changes_no_frozen_figure(cast, quentin):
    frozen = f"/api/v1/reports/placement/?snapshot={Snapshot.objects.get().pk}"
    figures, stored = cast.admin.api.get(frozen).json(), everything_stored()
    assert all(each in stored for each in PERSONAL)
    erase(cast, "Q4711")
    stored = everything_stored()
    assert [each for each in PERSONAL if each in stored] == []
    assert cast.admin.api.get(frozen).json() == figures
    assert [each.file_name for each in UploadedTable.objects.all()] == ["other"]
    assert logged("Revealed ID numbers") == [("admin", "")]


def test_after_an_erasure_the_other_students_imports_can_still_be_undone(cast, quentin):
    erase(cast, "Q4711")
    grades = Import.objects.get(kind="grades")
    assert "was erased" in cast.admin.browser.get(f"/imports/{grades.pk}/file/").text
    assert cast.admin.browser.get(grades.get_absolute_url()).status_code == 200
    assert cast.admin.browser.get(f"/imports/{Import.objects.first().pk}/file/").status_code == 200
    undo(grades)
    assert exported("grades") == []


def test_an_old_file_does_not_bring_an_erased_student_back(cast, quentin):
    erase(cast, "Q4711")
    source = bring("summary", "student_id,name,status\nq0815,Quentin Roe,SME\nN9,Nine,SME")
    assert "erased" in " ".join(source.report["notes"])
    bring("grades", "student_id,course_code,score\nQ4711,C1,77\nN9,C1,66")
    assert "Quentin" not in everything_stored()
    Erasure.objects.all().delete()
    bring("graduates", "student_id\nQ4711")
    assert Student.objects.filter(number="Q4711").exists()


def test_a_later_team_award_does_not_bring_an_erased_member_s_name_back(cast):
    bring("graduates", "student_id,name\nQ1,Quentin Roe\nQ2,Bo Wu")
    erase(cast, "Q1")
    lines = "student_id,name,competition\nQ1;Q2,Quentin Roe;Bo Wu,Chess\nQ2,Bo Wu,Go"
    bring("awards", lines, skip_bad_rows=True)
    assert exported("awards", "competition") == ["Go"]
    assert "Quentin" not in everything_stored()


def test_a_student_s_data_has_all_of_theirs_and_nobody_else_s(cast, quentin):
    text = cast.admin.browser.get(f"/students/{quentin.pk}/data/").text
    assert all(each in text for each in [*PERSONAL, "Chess", "earlier graduates", "****123X"])
    assert "Nine" not in text
    assert json.loads(text)["contacts"][0]["by"] == "owner"
    assert logged("Exported a student's data") == [("admin", "Q4711")]


def test_erasure_reaches_a_saved_search(cast):
    bring("graduates", "student_id,name\nQ1,Quentin Roe")
    for name, words in ("His", "Quentin+Roe"), ("Hers", "Bo+Wu"):
        cast.viewer.browser.post(
            reverse("save-filter", args=["students"], query=QueryDict(f"q={words}")), {"name": name}
        )
    assert "Quentin+Roe" in everything_stored()
    erase(cast, "Q1")
    assert [each.name for each in cast.viewer.account.saved_filters.all()] == ["Hers"]


def test_a_student_who_opts_out_is_listed_but_never_forecast(cast):
    train()
    train()
    act(cast.owner, "N1", "opt-out", opted_out="on")
    assert student("N1").forecasts.values_list("risk", "inputs", "reasons").get() == (None, {}, [])
    train()
    assert cast.robot.api.get("/api/v1/forecasts/N1/").status_code == 404
    assert "N1" in listed(cast.owner, "/")
    assert "has opted out" in cast.owner.browser.get(student("N1").get_absolute_url()).text
    assert cast.admin.browser.get("/").context["whole"].expected_rate
    act(cast.owner, "N1", "opt-out")
    assert cast.robot.api.get("/api/v1/forecasts/N1/").status_code == 200


def test_erasure_reaches_a_row_that_was_taken_for_a_header(cast):
    bring("graduates", "student_id,name\nQ1,Quentin Roe")
    for mapping in {}, {"ID": "student_id"}:
        attempt("graduates", "Q1,Quentin Roe,Law\nQ2,Bo Wu,Law", mapping=mapping)
    erase(cast, "Q1")
    assert "Quentin" not in everything_stored()


def test_erasure_looks_for_whole_ids_and_names(cast):
    bring("graduates", "student_id,name\n085,王伟")
    found = Traces([student("085").pk]).are_in
    theirs = ["85", "0085", "85.0", "84,85", "No.85", "王伟", "李娜、王伟（队长）", "王伟2023"]
    others = ["85.5", "0.85", "185", "A85", "85.05", "1-85", "王伟明", "小王伟"]
    assert [text for text in theirs + others if found(text)] == theirs


def test_erasure_reaches_a_merged_duplicate_s_name_and_files_that_come_later(cast):
    bring("graduates", "student_id,name\nQ1,Quentin Roe\nQ2,Quinn Rowe")
    bring("awards", "name,competition\nQuinn Rowe,Chess")
    merge_students(kept=student("Q1"), duplicate=student("Q2"), by=cast.admin.account)
    erase(cast, "Q1")
    assert "Quinn" not in everything_stored()
    assert "erased student" in act(cast.admin, "N1", "change-id", number="q2")

    refused = attempt("graduates", "student_id,email\nQ1,Quentin at home\nN1,bad")
    assert [each["value"] for each in refused.report["problems"]] == ["bad"]
    bring("graduates", "student_id,name\nQ1,Quentin Roe\nN1,One", apply=False)
    assert attempt("outcomes", "student_id,name\nQ1,Quentin Roe").state == "refused"
    start_daily_jobs()
    finish_runs()
    assert "Quentin" not in everything_stored()
