import pytest

from courses.models import Course
from tests.actions import bring, exported, refusal, workbook


@pytest.fixture(autouse=True)
def roster(office):
    bring("graduates", "student_id,name\n1,Ann\n2,Bo")


@pytest.mark.parametrize(
    ("cell", "stored"),
    [
        ("88,5", [("1", "88.5")]),
        ("85/100", [("1", "85")]),
        ("b+", [("1", "B+")]),
        ("良好", [("1", "良好")]),
        ("0（缺考）", [("1", "缺考")]),
        ("30(缺考)", [("1", "30 (缺考)")]),
        ("60(补考)", [("resit", "60")]),
        ("45/72", [("1", "45"), ("resit", "72")]),
        ("45(补考52)", [("1", "45"), ("resit", "52")]),
        ("", [("1", "")]),
    ],
)
def test_score_cells(cell, stored):
    bring("grades", f'student_id,course_code,score\n1,C1,"{cell}"')
    assert exported("grades", "attempt", "score") == stored


@pytest.mark.parametrize("cell", ["101", "-5", "17/20", "85 (3.7)", "splendid"])
def test_scores_that_would_be_guesses(cell):
    assert f"2 | score | {cell} |" in refusal(
        "grades", f"student_id,course_code,score\n1,C1,{cell}"
    )


def test_a_deferred_exam_has_no_score_even_if_the_cell_says_zero():
    bring("grades", "学号,课程号,成绩,备注\n1,C1,0,缓考\n2,C1,0,late entry")
    assert exported("grades", "score") == ["缓考", "0"]


def test_a_score_replaces_a_word_and_a_blank_replaces_nothing():
    for cell in ("缓考", "77", ""):
        bring("grades", f"student_id,course_code,score\n1,C1,{cell}")
    assert exported("grades", "score") == ["77"]


def test_two_scores_need_their_attempts():
    header = "student_id,course_code,term,score"
    assert "course, term and attempt" in refusal("grades", f"{header}\n1,C1,T1,40\n1,C1,T1,65")
    bring("grades", f"{header},考试性质\n1,C1,T1,40,正常考试\n1,C1,T1,65,补考一")
    assert exported("grades", "attempt", "score") == [("1", "40"), ("resit", "65")]


def test_year_and_term_given_apart_make_one_term():
    bring("grades", "学号,课程号,学年,学期,成绩\n1,C1,2023-2024,1,40\n1,C1,2024-2025,1,70")
    assert exported("grades", "term") == ["2023-2024-1", "2024-2025-1"]


def test_teachers_and_credits_differ_from_class_to_class():
    bring("grades", "student_id,course_code,teacher,credits\n1,C1,Wu,3\n2,C1,NA,4")
    assert exported("grades", "teacher", "credits") == [("Wu", "3"), ("NA", "4")]


def test_a_course_is_found_by_name_unless_two_share_it():
    bring("grades", "student_id,course_code,course_name\n1,C1,Physics\n1,C2,Art\n1,C3,Art")
    bring("grades", "student_id,course_name\n2,PHYSICS")
    assert Course.objects.count() == 3
    assert "C2 and C3 share this name" in refusal("grades", "student_id,course_name\n2,Art")
    assert "code or name" in refusal("grades", "student_id,course_name,score\n2,,80")


def test_course_codes_that_lost_their_zeros_make_no_twins():
    bring("grades", "student_id,course_code\n1,0042")
    assert "There is a course 0042" in refusal("grades", "student_id,course_code\n1,42")


def test_a_student_must_be_on_the_roster():
    assert "not on the roster" in refusal("grades", "student_id,course_code\n9,C1")


def test_wide_form_takes_the_courses_and_leaves_the_rest():
    source = bring(
        "grades",
        """
        No.,Student ID,Name,Class,Gender,Maths (4 credits),Maths resit,English,Total,GPA,Rank,Dorm
        1,1,Ann,2,F,50,66,A,116,3.1,1,North
        2,2,Bo,2,M,70,,,70,2.5,2,South
        """,
    )
    assert exported("grades", "student_id", "course_name", "attempt", "score") == [
        ("1", "English", "1", "A"),
        ("1", "Maths", "1", "50"),
        ("1", "Maths", "resit", "66"),
        ("2", "Maths", "1", "70"),
    ]
    assert Course.objects.get(name="Maths").credits == 4
    assert source.counts["new"] == 4


def test_wide_form_reports_a_bad_cell_in_its_own_column():
    assert "3 | Maths | 880 |" in refusal("grades", "student_id,Maths\n1,80\n2,880")


def test_scores_without_a_course_are_not_a_wide_sheet():
    assert "course_code or course_name" in refusal("grades", "student_id,score,Quiz\n1,80,5")


def test_wide_form_keeps_courses_whose_names_resemble_totals():
    bring("grades", "学号,组合计数,综合计算机应用,合计,座号,平均分\n1,80,70,99,12,75")
    assert sorted(exported("grades", "course_name")) == ["组合计数", "综合计算机应用"]


def test_wide_form_gives_no_course_the_students_credits_or_remark():
    source = bring("grades", "学号,数学,物理,学分,备注\n1,80,70,24,缓考")
    assert exported("grades", "credits", "score") == [("", "80"), ("", "70")]
    assert "“备注” is of no one course, and is left out." in source.report["notes"]


def test_wide_form_with_several_columns_under_each_course():
    bring("grades", "学号,数学,,,物理,,\n,平时,总评,学分,平时,总评,学分\n1,90,80,4,95,70,3")
    assert exported("grades", "course_name", "score") == [("数学", "80"), ("物理", "70")]


def test_wide_form_with_a_course_twice_makes_no_second_course():
    assert "different values" in refusal("grades", "student_id,Maths,Maths\n1,40,70")


def test_resits_and_retakes_in_columns_of_their_own():
    bring("grades", "学号,课程号,成绩,补考成绩,重修成绩\n1,C1,40,55,70\n2,C1,80,,")
    assert exported("grades", "attempt", "score") == [
        ("1", "40"),
        ("resit", "55"),
        ("retake", "70"),
        ("1", "80"),
    ]


def test_grade_points_are_pointed_out():
    source = bring("grades", "student_id,course,score\n1,Art,3.7\n2,Art,2\n1,Law,4")
    assert "look like grade points" in source.report["notes"][0]


def test_a_formula_without_a_saved_result_is_no_blank():
    data = workbook([["student_id", "Maths", "Art"], ['="1"', "=60+5", 70]])
    said = refusal("grades", data)
    assert "2 | Maths | #UNCALCULATED! | The cell's formula has no saved result" in said
    assert "roster" not in said


def test_more_grades_than_a_sheet_holds_are_refused_before_any_is_read(cast, monkeypatch):
    bring("graduates", "student_id,cohort\nA1,2020\nA2,2021")
    bring("grades", "student_id,course_code,score\nA1,C1,70\nA1,C2,80\nA2,C1,90")
    monkeypatch.setattr("gradcast.sheets.writing._XLSX_ROWS", 2)
    assert cast.admin.api.get("/api/v1/exports/grades/?cohort=2020").status_code == 200
    monkeypatch.delattr("courses.importer.GradesImporter.export_part")
    assert "Export CSV" in cast.admin.api.get("/api/v1/exports/grades/").json()["error"]["message"]
