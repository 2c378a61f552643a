import pytest

from graduates.models import AwardWeight
from tests.actions import bring, exported, refusal


@pytest.fixture(autouse=True)
def roster(office):
    bring("graduates", 'student_id,name\n1,王伟\n2,李娜\n3,Ann Lee\n4,"Ng, Bo"\n5,张敏\n6,张敏')


@pytest.mark.parametrize(
    ("ids", "names", "members"),
    [
        ("", "王伟、李娜", "12"),
        ("", "王伟 李娜（队长）", "12"),
        ("", "ann lee and 王伟", "13"),
        ("", "Ng, Bo", "4"),
        ("", "Ng, Bo; Ann Lee", "34"),
        ("1; 5", "", "15"),
        ("5", "张敏、王伟", "15"),
    ],
)
def test_a_team_counts_for_each_member(ids, names, members):
    bring("awards", f'student_id,name,competition\n"{ids}","{names}",Cup')
    assert exported("awards", "student_id") == list(members)


def test_a_shared_name_is_an_error_that_names_both():
    assert "张敏 is the name of the students 5 and 6" in refusal(
        "awards", "name,competition\n张敏,Cup"
    )


def test_a_team_with_an_unknown_member_is_left_out_whole():
    source = bring("awards", "name,competition\n王伟、赵六,Cup\n李娜,Cup", skip_bad_rows=True)
    assert "Nobody on the roster is called 赵六" in source.report["problems"][0]["remedy"]
    assert exported("awards", "student_id") == ["2"]


def test_an_award_is_known_by_student_competition_and_date():
    file = "student_id,competition,awarded_on,points\n1,Cup,,{}\n1,Cup,2025-05-01,2"
    bring("awards", file.format(1))
    assert bring("awards", file.format(3)).counts == {
        "new": 0,
        "changed": 1,
        "unchanged": 1,
        "bad": 0,
    }


@pytest.mark.parametrize(
    ("level", "points"),
    [
        ("国家级 二等奖", 6),
        ("National First Prize", 8),
        ("international gold", 10),
        ("全国大赛省级三等奖", 2),
        ("", 0.25),
    ],
)
def test_points_follow_level_and_rank(level, points):
    assert AwardWeight.scale()(level) == points
