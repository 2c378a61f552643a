import pytest

from tests.actions import bring, exported

pytestmark = pytest.mark.usefixtures("office")
BANDS = ("professional_grade", "basic_grade", "practical_grade", "competition_ability")


def test_the_summary_follows_the_records():
    bring("graduates", "student_id\n1")
    assert exported("summary", *BANDS) == [("", "", "", "weak")]
    bring(
        "grades",
        "student_id,course_code,course_type,score\n1,A,专业必修,85\n1,B,公共基础课,70\n1,C,实践,69.9",
    )
    bring("awards", "student_id,competition,award_level\n1,Cup,provincial third prize")
    assert exported("summary", *BANDS) == [("excellent", "good", "fair", "moderate")]
    bring("awards", "student_id,competition,points\n1,Prize,2")
    assert exported("summary", "competition_ability") == ["strong"]


def test_a_changed_course_type_reaches_students_who_are_not_in_the_file():
    bring("graduates", "student_id\n1\n2")
    bring("grades", "student_id,course_code,score\n1,A,90")
    bring("grades", "student_id,course_code,course_type,score\n2,A,basic,75")
    assert exported("summary", "basic_grade") == ["excellent", "good"]


def test_the_papers_table_imports_directly():
    bring(
        "summary",
        """
        Stu_id,Stu_classleader,Pro_course,Pub_course,Pra_course,Is_pass,co_ability,em_status
        1,Yes,Excellent,Mediocre,77.5,Through CET-6,Strong,State-owned enterprise
        2,No,,,,Fail,,
        """,
    )
    assert exported("summary", *BANDS, "english_level", "status") == [
        ("excellent", "fair", "77.5", "strong", "CET-6", "State-owned"),
        ("", "", "", "", "none", ""),
    ]


def test_records_go_before_an_imported_band():
    bring("summary", "student_id,basic_grade,practical_grade\n1,fair,good")
    bring("grades", "student_id,course_code,course_type,score\n1,A,basic,90")
    assert exported("summary", "basic_grade", "practical_grade") == [("excellent", "good")]
    assert "and they count" in bring("summary", "student_id,basic_grade\n1,good").report["notes"][0]


def test_weak_is_stored_though_a_student_without_awards_showed_it_already(office):
    bring("graduates", "student_id\n1")
    file = "student_id,professional_grade,competition_ability\n1,90,weak"
    bring("summary", file)
    assert exported("summary", "competition_ability") == ["weak"]
    assert bring("summary", file).counts["unchanged"] == 1
