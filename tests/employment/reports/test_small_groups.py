from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from employment.models import Snapshot
from employment.reports.small_groups import to_pool
from employment.snapshots import freezing_job
from tests.actions import bring
from tests.employment.reports.conftest import tables

SIZES = {("North", "Law"): 30, ("North", "Logic"): 8, ("North", "Latin"): 2, ("West", "Law"): 9}
SIZES |= {("South", "Art"): 7, ("South", "Dance"): 7, ("East", "Tiny"): 3}


@given(st.lists(st.integers(1, 12), min_size=1, max_size=8))
def test_a_pool_holds_every_small_group_and_is_never_one_group_or_small(sizes):
    pool = to_pool(dict(enumerate(sizes)))
    assert pool >= {key for key, size in enumerate(sizes) if size < 5}
    assert bool(pool) == (min(sizes) < 5)
    if 0 < len(pool) < len(sizes):
        assert len(pool) > 1
        assert sum(sizes[key] for key in pool) >= 5


@pytest.fixture
def mixed(cast):
    students = [(f"{c}{m}{n}", c, m, n) for (c, m), size in SIZES.items() for n in range(size)]
    bring(
        "graduates",
        "\n".join(
            ["student_id,college,major,cohort", *(f"{i},{c},{m},2025" for i, c, m, _ in students)]
        ),
    )
    lines = [
        f"{i},10,{'Rare Ltd' if m == 'Tiny' else 'Acme'},{5000 + n}"
        for i, _, m, n in students
        if n % 4
    ]
    bring("outcomes", "\n".join(["student_id,destination,employer,monthly_salary", *lines]))


def test_no_sum_or_difference_of_published_rows_is_a_small_group(cast, mixed):
    report = tables(cast.robot, "placement", "cohort=2025")
    members = {
        "Law": [("North", "Law")],
        "Law (North)": [("North", "Law")],
        "Other majors (North)": [("North", "Logic"), ("North", "Latin")],
        "Art": [("South", "Art")],
        "Dance": [("South", "Dance")],
        "Other colleges": [("West", "Law"), ("East", "Tiny")],
        "North": [key for key in SIZES if key[0] == "North"],
        "South": [key for key in SIZES if key[0] == "South"],
    }
    published = [[1] * len(SIZES)]
    for name, row in [*report["by_college"].items(), *report["by_major"].items()]:
        assert row["graduates"] == sum(SIZES[key] for key in members[name])
        published.append([key in members[name] for key in SIZES])
    for small in (key for key in SIZES if SIZES[key] < 5):
        with_it = [*published, [key == small for key in SIZES]]
        assert np.linalg.matrix_rank(with_it) > np.linalg.matrix_rank(published)
    assert set(report) == {"rates", "by_college", "by_major"}
    assert tables(cast.admin, "placement", "cohort=2025&public=true") == report


def test_published_destinations_name_no_small_group_and_are_rounded(cast, mixed):
    report = tables(cast.robot, "destinations", "cohort=2025")
    assert report["employers"] == {"Acme": {"students": 45, "share": 1}}
    assert set(report["salaries"]) == {"All majors", "Law"}
    page = cast.admin.browser.get("/reports/annual/?cohort=2025").text
    assert "Acme" in page
    assert not [word for word in ("Rare Ltd", "Tiny", "Latin", "behind=") if word in page]


def test_an_api_account_cannot_narrow_a_report_or_subtract_cohorts(cast, mixed):
    for query in ("major=Law", "college=North", "as_of=2025-01-01"):
        assert (
            cast.robot.api.get(f"/api/v1/reports/placement/?cohort=2025&{query}").status_code == 400
        )
    bring("graduates", "student_id,cohort\nX1,2026")
    assert tables(cast.robot, "placement", "") == tables(cast.robot, "destinations", "") == {}


def test_an_api_account_has_no_snapshot_to_subtract(cast, mixed):
    snapshot = Snapshot.objects.create(name="Return", cohort=2025, as_of=date.today())
    freezing_job(snapshot).run_here()
    frozen = f"/api/v1/reports/placement/?snapshot={snapshot.pk}"
    assert [each.api.get(frozen).status_code for each in (cast.viewer, cast.robot)] == [200, 400]
    assert cast.robot.api.get("/api/v1/snapshots/").json()["results"] == []


def test_a_few_outcomes_in_a_large_group_are_not_published(cast, mixed):
    roster = [f"Q{n},North,Quiet,{2025 + n % 2}" for n in range(20)]
    bring("graduates", "\n".join(["student_id,college,major,cohort", *roster]))
    bring("outcomes", "student_id,destination\nQ0,72\nQ1,72")
    report = tables(cast.robot, "placement", "cohort=2025")
    assert "Quiet" not in report["by_major"]
    assert "Career outcomes rate" not in report["rates"]
    for row in [*report["by_college"].values(), *report["by_major"].values()]:
        assert min(row["known"], row["placed"]) >= 5
        assert not row.keys() & {"not_seeking", "nace_rate"}
    for query in ("cohort=2026", "", "cohort=2025&standard=nace"):
        assert cast.robot.api.get(f"/api/v1/reports/placement/?{query}").json()["rate"] is None
