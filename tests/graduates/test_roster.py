import pytest
from django.db import IntegrityError

from gradcast.models import AuditEntry, Import, ImportStep
from graduates.importers.extras import guess_use
from graduates.models import ExtraAttribute, Major, Student
from tests.actions import attempt, bring, command, exported, refusal

pytestmark = pytest.mark.usefixtures("office")
ID_NUMBER = "99010120050101123X"


def test_every_column_comes_back_in_the_export_and_the_api(cast):
    header = (
        "student_id,name,gender,major,college,cohort,id_card,political_status,origin,"
        "class_cadre,english_level,email,phone,standing,counsellor"
    )
    row = "0/1.a,NA,female,Law,Arts,2027,{},党员,Hunan,yes,CET-4,a@example.edu,0138,deferred,owner"
    bring("graduates", f"{header}\n{row.format(ID_NUMBER)}")
    masked = row.format("**************123X")
    assert command("export_records", "graduates") == f"{header}\n{masked}\n"
    assert cast.robot.api.get("/api/v1/graduates/0/1.a/").json() == dict(
        zip(header.split(","), masked.split(","), strict=True)
    ) | {"cohort": 2027, "class_cadre": True}


def test_the_id_number_is_nowhere_in_the_clear_until_an_admin_reveals_it(cast):
    bring("graduates", "student_id,id_card\n1,990101200501010001")
    bring("graduates", f"student_id,id_card,Other number\n1,{ID_NUMBER},{ID_NUMBER}")
    attempt("graduates", f"id_card,student_id\n{ID_NUMBER},1\n{ID_NUMBER}9,1")
    student, browser = Student.objects.get(), cast.admin.browser
    everywhere = [
        *Student.objects.values_list(),
        *Import.objects.values_list(),
        *(bytes(step.content) for step in ImportStep.objects.all()),
        browser.get(student.get_absolute_url()).text,
        browser.get(f"/admin/graduates/student/{student.pk}/change/").text,
    ]
    assert "99010120050101" not in str(everywhere)

    action = {"action": "reveal_id_numbers", "_selected_action": student.pk}
    assert ID_NUMBER in browser.post("/admin/graduates/student/", action).text
    assert AuditEntry.objects.get(action="Revealed ID numbers").actor == "admin"


def test_an_id_number_that_ends_in_lost_digits_is_refused():
    assert "lost digits" in refusal("graduates", "student_id,id_card\n1,990101200501011000")


def test_other_spellings_join_the_stored_student_and_major():
    bring("graduates", "student_id,major\ns01,Computer Science")
    bring("graduates", "student_id,major\nS01,COMPUTER  SCIENCE\nS02,computer science")
    assert sorted(exported("graduates", "student_id")) == ["S02", "s01"]
    assert Major.objects.get().name == "Computer Science"


def test_ids_that_lost_their_zeros_make_no_twins():
    bring("graduates", "student_id,name\n0017,Ann")
    assert "The roster has 0017" in refusal("graduates", "student_id,name\n17,Ann")
    assert "The roster has 0017" in refusal("grades", "student_id,course_code\n17,C1")
    assert bring("graduates", "student_id,name\n17,Bo").counts["new"] == 1


def test_a_counsellor_needs_an_account(cast):
    assert "Make the account" in refusal("graduates", "student_id,counsellor\n1,robot")


def test_extra_attributes_are_kept_on_request_and_known_afterwards():
    file = "student_id,Hours,Club,Room\n1,2.50,Go,007\n2,n/a,GO,12\n3,3,None,\n"
    bring("graduates", file, accept_new=True)
    bring("graduates", "student_id,CLUB,hours\n1,chess,\n")
    assert exported("graduates", "Hours", "Club", "Room") == [
        *(("2.5", "chess", "007"), ("", "Go", "12"), ("3", "None", ""))
    ]
    assert ExtraAttribute.objects.get(name="Hours").kind == "number"
    assert "Write a number" in refusal("graduates", "student_id,Hours\n1,many")


@pytest.mark.parametrize(
    ("use", "names"),
    [
        (
            "protected",
            ["Ethnicity", "民族", "social_class", "hasDisability", "是否贫困生", "Sex at birth"],
        ),
        ("never", ["Father's name", "WeChat", "家庭电话", "salary_2026", "Passport No."]),
        ("ordinary", ["workex", "Internships", "Essex score", "实习次数", "10th_per"]),
    ],
)
def test_extra_attributes_of_sensitive_kinds_are_recognised(use, names):
    assert [guess_use(name) for name in names] == [use] * len(names)


@pytest.mark.parametrize("fields", [{"number": ""}, {"number": "1", "standing": "asleep"}])
def test_the_database_keeps_the_invariants(fields):
    with pytest.raises(IntegrityError):
        Student.objects.create(**fields)
