from datetime import date, timedelta

import pytest

from employment.models import Employer
from graduates.models import Major, Student
from tests.actions import THIS_YEAR, act, bring, exported, listed, student, talk_to, tell, train

pytestmark = pytest.mark.usefixtures("colleges")


def forecast_ids(cast):
    return sorted(
        r["student_id"] for r in cast.robot.api.get("/api/v1/forecasts/").json()["results"]
    )


def test_closing_a_cohort_makes_unplaced_final_and_opening_it_undoes_that(cast):
    train()
    tell(cast.admin, "N1", "70")
    for state, open_students in (
        ("closed", ["N2", "N3", "N4"]),
        ("open", ["N1", "N2", "N3", "N4"]),
    ):
        cast.admin.browser.post(f"/office/cohorts/{THIS_YEAR}/", {"state": state})
        assert (
            forecast_ids(cast)
            == sorted(listed(cast.admin, f"/week/?cohort={THIS_YEAR}"))
            == open_students
        )


def test_a_deferred_student_leaves_the_rates_and_lists(cast):
    train()
    act(cast.dean, "N1", "standing", standing="deferred")
    assert listed(cast.owner, "/") == ["N3"]
    assert "N1" not in forecast_ids(cast)
    assert cast.owner.api.get("/api/v1/reports/placement/").json()["graduates"] == 1
    assert (
        "Standing set to: Deferred" in cast.owner.browser.get(student("N1").get_absolute_url()).text
    )


def test_an_old_id_still_works_in_imports_searches_and_the_api(cast):
    train()
    assert not act(cast.admin, "N1", "change-id", number=" ２０２７/01 ")
    bring("graduates", "student_id,name\nn1,Renamed")
    bring("grades", "student_id,course_code,score\nN1,C1,80")
    assert exported("grades", "student_id") == ["2027/01"]
    assert (student("2027/01").name, Student.objects.count()) == ("Renamed", 124)
    assert listed(cast.owner, "/students/?q=n1") == ["2027/01"]
    for path in ("graduates", "forecasts"):
        assert cast.robot.api.get(f"/api/v1/{path}/N1/").json()["student_id"] == "2027/01"
        assert cast.teammate.api.get(f"/api/v1/{path}/N1/").status_code == 404


def test_an_id_that_someone_has_or_had_is_not_given_again(cast):
    act(cast.admin, "N1", "change-id", number="X1")
    for number in ("n2", "N1", "x1"):
        assert "has or had" in act(cast.admin, "N3", "change-id", number=number)
    assert (
        "has or had"
        in cast.admin.browser.post("/admin/graduates/student/add/", {"number": "N1"}).text
    )
    assert not act(cast.admin, "X1", "change-id", number="N1")
    assert [str(each) for each in student("N1").former_numbers.all()] == ["X1"]


def test_merging_students_loses_nothing(cast):
    bring("graduates", "student_id,email,Club\nN3,three@example.edu,Chess", accept_new=True)
    bring("grades", "student_id,course_code,score\nN1,C1,80\nN3,C1,41\nN3,C2,70")
    talk_to(cast.owner, "N1", days_ago=9)
    talk_to(cast.owner, "N3", days_ago=2, next_step="Send a CV", next_step_on=date.today())
    tell(cast.admin, "N3", "80")

    assert "Student 3 (N3)" in act(cast.dean, "N1", "merge", duplicate="N3")
    assert "No other student" in act(cast.dean, "N1", "merge", duplicate="N2")
    assert not act(cast.dean, "N1", "merge", duplicate="N3", confirmed=student("N3").pk)

    kept = student("N1")
    assert (kept.name, kept.email, kept.extra) == (
        "Student 1",
        "three@example.edu",
        {"Club": "Chess"},
    )
    assert exported("grades", "student_id", "score") == [("N1", "80"), ("N1", "70")]
    assert (kept.contacts.count(), kept.case.next_step) == (2, "Send a CV")
    assert kept.case.last_contact_on == date.today() - timedelta(2)
    assert kept.summary.outcome_class.code == "Further study or abroad"
    merged = kept.events.latest("pk")
    assert (merged.note, merged.what[-3:]) == ("student ID: N3; name: Student 3", ": 3")
    assert "score: 41" not in cast.admin.browser.get(kept.get_absolute_url()).text
    assert "score: 41" in cast.admin.browser.get(f"/students/{kept.pk}/data/").text
    assert cast.robot.api.get("/api/v1/graduates/N3/").json()["student_id"] == "N1"


def merge(cast, page, kept, *others):
    chosen = [each.pk for each in (kept, *others)]
    assert "Which one is kept" in cast.admin.browser.post(page, {"chosen": chosen}).text
    cast.admin.browser.post(page, {"chosen": chosen, "kept": kept.pk})


def test_a_merged_major_s_name_keeps_working_in_imports(cast):
    merge(cast, "/office/majors/", Major.objects.get(name="Law"), Major.objects.get(name="Art"))
    bring("graduates", "student_id,major\nN9,ART")
    assert set(exported("graduates", "major")) == {"Law", "Maths"}


def test_duplicate_employers_are_found_and_merged(cast):
    lines = [
        "N1,10,Acme,",
        "N2,10,ACME Co. Ltd.,large",
        "N3,10,示例科技有限公司,",
        "N4,10,示例科技,",
    ]
    bring("outcomes", "\n".join(["student_id,destination,employer,employer_size", *lines]))
    groups = cast.admin.browser.get("/office/employers/?alike").context["groups"]
    assert [len(group) for group in groups] == [2, 2]

    merge(
        cast,
        "/office/employers/",
        *(Employer.objects.get(name=n) for n in ("Acme", "ACME Co. Ltd.")),
    )
    assert student("N1").summary.outcome_class.code == "Large enterprise"
    tell(cast.admin, "N3", "10", employer="acme co. ltd.")
    assert student("N3").outcomes.get().employer.name == "Acme"
