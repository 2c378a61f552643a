import pytest

from tests.actions import bring, exported, refusal


@pytest.fixture
def sample(office, reference_data):
    def read(name):
        return (reference_data / "imports" / name).read_bytes()

    bring("graduates", read("roster-gbk.csv"))
    return read


def test_roster(sample):
    assert exported("graduates", "cohort") == ["2027"] * 5


def test_registrar_grades(sample):
    bring("grades", sample("registrar-grades.xlsx"))
    rows = exported("grades", "student_id", "course_code", "term", "attempt", "score")
    first_attempts = {row[:3] for row in rows if row[3] == "1"}
    later = sorted(row[3] for row in rows if row[3] != "1" and row[:3] in first_attempts)
    assert len(rows) == 229
    assert len({row[1] for row in rows}) == 82
    assert "008201101027" in {row[1] for row in rows}
    assert later == ["deferred"] + ["resit"] * 7
    assert [row[4] for row in rows].count("缓考") == 1


def test_wide_grades(sample):
    bring("grades", sample("grades-wide-semicolon.csv"))
    rows = exported("grades", "course_name", "score")
    assert (len(rows), len({course for course, _ in rows})) == (13, 3)
    assert ("Advanced Mathematics", "88.5") in rows


def test_awards_by_name(sample):
    bring("awards", sample("awards-by-name.xlsx"))
    types = exported("awards", "competition_type")
    assert (len(types), len(set(types)), "" in types) == (5, 1, False)


def test_national_outcomes(sample, cast):
    bring("outcomes", sample("outcomes-national-headers.csv"))
    report = cast.admin.api.get("/api/v1/reports/placement/?cohort=2027&standard=moe").json()
    assert report["rate"] == 0.8
    assert report["breakdown"] == {
        "State-owned": 1,
        "Further study or abroad": 1,
        "Not employed": 1,
        "Small or medium enterprise": 2,
    }


def test_lost_digits(sample):
    assert "lost digits" in refusal("graduates", sample("roster-digits-lost.xlsx"))
