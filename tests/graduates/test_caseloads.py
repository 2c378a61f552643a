import pytest

from courses.models import Course
from gradcast.errors import RefusalError
from gradcast.importing import uploads
from gradcast.importing.options import Options
from gradcast.models import Import
from graduates.models import College, Major, Share, Student
from tests.actions import THIS_YEAR, act, bring, finish_runs, listed, logged, student, talk_to

pytestmark = pytest.mark.usefixtures("colleges")


def caseload(person):
    return listed(person, "/students/?cohort=all&sort=id")


def change(person, what, **posted):
    return person.browser.post(f"/office/caseloads/{what}/", posted)


def test_assigning_a_major_leaves_other_caseloads_alone_unless_asked(cast):
    bring("graduates", f"student_id,major,cohort\nN5,Law,{THIS_YEAR}\nN6,Art,{THIS_YEAR}")
    posted = {"cohort": THIS_YEAR, "major": Major.objects.get(name="Law").pk}
    change(cast.admin, "assign", **posted, counsellor=cast.owner.account.pk)
    assert caseload(cast.owner) == ["N1", "N3", "N5"]
    change(cast.admin, "assign", **posted, counsellor=cast.owner.account.pk, take_over="on")
    assert caseload(cast.owner) == ["N1", "N2", "N3", "N4", "N5"]
    assert logged("Changed a student's counsellor")[0] == ("admin", "N5")


def test_assigning_a_college_or_a_selection(cast):
    arts, owner = College.objects.get(name="Arts").pk, cast.owner.account.pk
    change(cast.admin, "assign", cohort="all", college=arts, counsellor=owner, take_over="on")
    assert caseload(cast.teammate) == []
    cast.admin.browser.post(
        "/lists/students/together/?action=assign&everyone=on&q=N3", {"counsellor": "nobody"}
    )
    assert listed(cast.admin, "/students/?counsellor=0") == ["N3"]


def test_a_cohort_that_does_not_exist_assigns_nobody(cast):
    change(cast.admin, "assign", cohort="1999", counsellor=cast.owner.account.pk, take_over="on")
    assert caseload(cast.owner) == ["N1", "N3"]


def test_a_shared_caseload_is_reached_one_way_until_the_sharing_ends(cast):
    change(cast.admin, "share", owner=cast.owner.account.pk, colleague=cast.teammate.account.pk)
    assert (caseload(cast.owner), caseload(cast.teammate)) == (
        ["N1", "N3"],
        ["N1", "N2", "N3", "N4"],
    )
    cast.admin.browser.post(f"/office/shares/{Share.objects.get().pk}/end/")
    assert caseload(cast.teammate) == ["N2", "N4"]


def test_a_caseload_is_handed_over_with_its_history(cast):
    talk_to(cast.owner, "N1", note="Wants to teach")
    change(cast.admin, "hand-over", owner=cast.owner.account.pk, colleague=cast.teammate.account.pk)
    page = cast.teammate.browser.get(student("N1").get_absolute_url()).text
    assert "Wants to teach" in page
    assert "Assigned to teammate" in page
    assert cast.owner.browser.get(student("N1").get_absolute_url()).status_code == 404


def test_a_dean_moves_and_shares_only_their_college_s_students(cast):
    act(cast.admin, "N2", "assign", counsellor=cast.owner.account.pk)
    pair = {"owner": cast.owner.account.pk, "colleague": cast.teammate.account.pk}
    assert "wholly in your colleges" in change(cast.dean, "share", **pair).text
    change(cast.dean, "hand-over", **pair)
    assert caseload(cast.owner) == ["N2"]


def dean_brings(cast, kind, text, **options):
    dean = cast.dean.account
    source = uploads.receive(
        kind=kind, file_name="file", data=text.encode(), options=Options(**options), owner=dean
    )
    uploads.start(source, uploads.import_job(source, apply=True), dean)
    finish_runs()
    return Import.objects.get(pk=source.pk)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("graduates", "student_id,name\nN2,Renamed"),
        ("graduates", "student_id,college\nN2,Law"),
        ("graduates", "student_id,college\nN1,Arts"),
        ("graduates", "student_id,college\nN9,Arts"),
        ("graduates", "student_id,major\nN9,Sailing"),
        ("graduates", "student_id,cohort\nN9,2099"),
        ("summary", "student_id,status\nN2,Not employed"),
        ("outcomes", "student_id,destination\nN2,10"),
        ("grades", "student_id,course_code,score\nN2,C1,50"),
        ("awards", "name,competition\nStudent 2,Chess"),
    ],
)
def test_a_dean_s_file_cannot_touch_another_college(cast, kind, text):
    source = dean_brings(cast, kind, text)
    assert (source.state, source.counts["bad"]) == ("refused", 1)
    assert "N4" not in str(source.report)


def test_a_dean_s_new_student_joins_their_only_college(cast):
    source = dean_brings(cast, "graduates", f"student_id,cohort\nN9,{THIS_YEAR}")
    assert student("N9").college.name == "Law"
    assert source.report["absent"] == ["Student 1 (N1)", "Student 3 (N3)"]
    rows = cast.dean.api.get("/api/v1/imports/").json()["results"]
    assert [row["id"] for row in rows] == [source.pk]


def test_a_dean_changes_nothing_that_other_colleges_rely_on(cast):
    bring("grades", "student_id,course_code,course_type,score\nN2,C1,basic,50")
    dean_brings(
        cast,
        "grades",
        "student_id,course_code,course_name,course_type,score\nN1,C1,Logic,practical,70",
    )
    assert Course.objects.values_list("name", "type").get() == ("Logic", "basic")
    source = dean_brings(cast, "summary", "student_id,status\nN1,Sailing", accept_new=True)
    assert "every college" in source.run.error


def test_a_dean_cannot_undo_for_students_who_have_left(cast):
    source = dean_brings(cast, "outcomes", "student_id,destination\nN1,10")
    Student.objects.filter(number="N1").update(college=College.objects.get(name="Arts"))
    uploads.start(source, uploads.undo_job(source), cast.dean.account)
    assert "left your colleges" in finish_runs()[0].error
    with pytest.raises(RefusalError):
        uploads.import_job(source, apply=True)


def test_a_dean_s_file_neither_sets_a_layout_nor_learns_an_id(cast):
    file = "student_id,destination,city,job_title\n{},10,Paris,Cook"
    swapped = {"city": "job_title", "job_title": "city"}
    dean_brings(cast, "outcomes", file.format("N1"), mapping=swapped)
    bring("outcomes", file.format("N2"))
    assert [student(each).outcomes.get().city for each in ("N1", "N2")] == ["Cook", "Paris"]

    bring("graduates", "student_id,college\n000017,Arts")
    source = dean_brings(cast, "graduates", "student_id\n17")
    assert source.state == "refused"
    assert "000017" not in str(source.report)
