import pytest

from courses.averages import course_averages
from courses.terms import term_order
from graduates.models import Student
from tests.actions import bring

GRADES = """
student_id,course_code,course_type,credits,term,attempt,score
1,A,professional,4,Spring 2024,1,50
1,A,professional,4,Spring 2024,resit,70
1,A,professional,4,Fall 2024,retake,65
1,B,professional,1,Fall 2024,1,优秀
1,C,basic,2,Fall 2024,1,缺考
1,D,basic,2,Fall 2024,1,80
1,E,basic,9,Fall 2024,1,缓考
1,F,practical,9,Fall 2024,1,通过
1,G,,3,Fall 2024,1,不通过
"""


def averages(grades, **rules):
    bring("graduates", "student_id\n1")
    bring("grades", grades)
    rules = {"attempt_rule": "best", "by_credit": True, "pass_mark": 60} | rules
    return course_averages([Student.objects.get().pk], **rules).iloc[0].dropna().to_dict()


def test_a_worked_example(office):
    assert averages(GRADES) == {
        "professional": (70 * 4 + 90) / 5,
        "basic": (0 * 2 + 80 * 2) / 4,
        "overall": round((70 * 4 + 90 + 80 * 2) / 9, 2),
        "failed": 2,
    }


@pytest.mark.parametrize(
    ("rules", "professional"),
    [
        ({"attempt_rule": "latest"}, (65 * 4 + 90) / 5),
        ({"attempt_rule": "first"}, (50 * 4 + 90) / 5),
        ({"by_credit": False}, (70 + 90) / 2),
    ],
)
def test_other_rules(office, rules, professional):
    assert averages(GRADES, **rules)["professional"] == professional


@pytest.mark.parametrize("credits", ["", "0"])
def test_courses_without_credits_still_average(office, credits):
    grades = f"student_id,course_code,credits,score\n1,A,{credits},60\n1,B,{credits},90"
    assert averages(grades)["overall"] == 75


@pytest.mark.parametrize(
    "terms",
    [
        ["Spring 2023", "Fall 2023", "Spring 2024"],
        ["2023春季学期", "2023夏季学期", "2023秋季学期"],
        ["2023-2024 Fall", "2023-2024 Spring", "2024-2025 Fall"],
        ["2023-2024-1", "2023-2024-2", "2024-2025-1"],
        ["23秋", "24春", "24秋"],
        ["Fall 09", "Spring 10", "Fall 10"],
        ["23-24 Fall", "23-24 Spring", "24-25 Fall"],
        ["Year 1 Autumn", "Year 1 Spring", "Year 2 Autumn"],
        ["大一秋", "大一春", "大二秋", "大二春"],
        ["Semester 2", "Semester 10"],
        ["第一学期", "第二学期", "第三学期"],
    ],
)
def test_terms_sort_by_time(terms):
    assert sorted([*terms[1:], terms[0]], key=term_order) == terms
