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

    reveal = f"{student.get_absolute_url()}do/reveal/"
    assert ID_NUMBER not in browser.get(reveal).text
    assert ID_NUMBER in browser.post(reveal).text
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


@pytest.mark.parametrize("header", ["XH,XM\n学号,姓名", "学号,姓名\nStudent ID,Name", "ID,Student"])
def test_headers_that_could_make_false_students(header):
    bring("graduates", f"{header}\n2023001,Ann")
    assert exported("graduates", "student_id", "name") == [("2023001", "Ann")]


def test_words_are_no_student_id():
    assert "3 | 学号 | 合计 | This is not a student ID" in refusal(
        "graduates", "学号,姓名\n1,王伟\n合计,男1人 女0人"
    )


@pytest.mark.parametrize("written", ["2,023,001", "2.023.001", "2 023 001"])
def test_an_id_under_a_number_format(written):
    bring("graduates", f"student_id;cohort\n{written};2.027")
    assert exported("graduates", "student_id", "cohort") == [("2023001", "2027")]


def test_a_name_in_two_columns():
    bring("graduates", "ID,Last name,First name\n1,Lee,Ann\n2,王,伟")
    assert exported("graduates", "name") == ["Ann Lee", "王伟"]


def test_a_post_makes_a_class_cadre():
    bring("graduates", "学号,班干部\n1,体育委员\n2,是（班长）\n3,非班干部")
    assert exported("graduates", "class_cadre") == ["yes", "yes", "no"]


def test_id_numbers_in_extra_attributes_are_masked():
    bring(
        "graduates",
        f"student_id,Passport,Guardian\n1,123456789,Mother {ID_NUMBER}",
        accept_new=True,
    )
    assert exported("graduates", "Passport", "Guardian") == [
        ("******789", "Mother **************123X")
    ]
    assert bring("graduates", command("export_records", "graduates")).counts["unchanged"] == 1


@pytest.mark.parametrize("content", ["student_id,gender\n1,{}", "1,Ann,{}\n2,Bo,"])
def test_an_id_number_in_the_wrong_place_stays_out_of_the_report(content):
    source = attempt("graduates", content.format(ID_NUMBER))
    assert source.state == "refused"
    assert ID_NUMBER not in str(source.report) + source.run.error


def test_an_export_that_was_opened_in_the_wrong_encoding():
    garbled = "student_id,name\n1,José".encode("utf-8-sig").decode("cp1252")
    assert "garbled" in refusal("graduates", garbled)


def test_a_parents_details_are_not_the_students():
    bring("graduates", "student_id,Name (in full),Phone (parent)\n1,Ann,0138")
    assert exported("graduates", "name", "phone") == [("Ann", "")]


def test_a_word_among_numeric_ids_is_pointed_out():
    source = bring("graduates", "student_id,name\n1,Ann\n2,Bo\nRegistrar,Dr Roe")
    assert source.report["notes"][0].endswith("no digit. Check them: row 4.")


def test_a_graduation_month_as_excel_shows_it():
    bring("graduates", "student_id,graduation date\n1,Jun-27")
    assert exported("graduates", "cohort") == ["2027"]


def test_a_point_that_may_group_thousands_is_pointed_out():
    source = bring("graduates", "student_id;Grant\n1;1.250", accept_new=True)
    assert "a point is read as the decimal mark" in source.report["notes"][0]
    bring("graduates", "student_id;Grant\n1;1.250", decimal_mark="comma")
    assert exported("graduates", "Grant") == ["1250"]


def test_a_lost_key_hides_the_id_number_and_nothing_else(settings):
    bring("graduates", f"student_id,name,id_card\n1,Ann,{ID_NUMBER}")
    settings.ENCRYPTION_KEY = "another"
    assert exported("graduates", "name", "id_card") == [("Ann", "********")]


@pytest.mark.parametrize("header", ["student_id,name", "name,student_id"])
def test_a_first_row_that_repeats_a_header_is_still_a_record(header):
    rows = ["S1,name", "S2,Bo"] if header.startswith("student_id") else ["name,S1", "Bo,S2"]
    bring("graduates", "\n".join([header, *rows]))
    assert exported("graduates", "student_id") == ["S1", "S2"]


def test_a_cohort_of_two_digits_may_be_of_the_last_century(office):
    bring("graduates", "student_id,cohort\n1,class of 98\n2,Jun-99\n3,27届")
    assert exported("graduates", "cohort") == ["1998", "1999", "2027"]
