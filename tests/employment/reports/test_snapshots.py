from datetime import timedelta

import pytest

from employment.models import Employer, Snapshot, Submission
from gradcast.installation import Installation
from gradcast.runs.daily import start_daily_jobs
from graduates.merging import merge_named
from graduates.models import College, Major
from tests.actions import THIS_YEAR, act, bring, finish_runs
from tests.employment.reports.conftest import TODAY, tables

pytestmark = pytest.mark.usefixtures("worked")


def freeze(cast, day):
    cast.admin.browser.post(
        "/reports/snapshots/set/", {"name": "Return", "cohort": THIS_YEAR, "as_of": day}
    )
    finish_runs()
    return f"snapshot={Snapshot.objects.latest('pk').pk}"


def both(person, query):
    reports = [tables(person, name, query) for name in ("placement", "destinations")]
    reports[0].pop("by_month", None)
    return reports


def test_no_later_edit_changes_a_snapshot(cast):
    cast.dean.account.limit_to([College.objects.get(name="North")])
    live = [both(person, f"cohort={THIS_YEAR}") for person in (cast.admin, cast.dean)]
    frozen = freeze(cast, TODAY)

    cast.admin.browser.post("/approvals/", {"only": Submission.objects.get().pk})
    bring(
        "outcomes",
        f"student_id,destination,reported_on\nL1,70,{TODAY - timedelta(40)}\nP4,10,2001-01-01",
    )
    bring("graduates", "student_id,college,counsellor\nL2,South,teammate")
    act(cast.admin, "L3", "standing", standing="withdrawn")
    for model, kept in ((Major, "Art"), (Employer, "<b>Bolt</b>")):
        others = list(model.objects.exclude(name=kept))
        merge_named(kept=model.objects.get(name=kept), duplicates=others, by=cast.admin.account)

    assert [both(person, frozen) for person in (cast.admin, cast.dean)] == live
    assert both(cast.admin, f"cohort={THIS_YEAR}") != live[0]
    assert "Frozen on" in cast.viewer.browser.get(f"/reports/annual/?{frozen}").text
    assert cast.owner.api.get(f"/api/v1/reports/placement/?{frozen}").status_code == 400


def test_a_later_date_is_frozen_once_it_is_over_without_what_came_after(cast):
    frozen = freeze(cast, TODAY + timedelta(1))
    start_daily_jobs()
    assert not finish_runs()
    assert cast.admin.api.get("/api/v1/snapshots/").json()["results"] == []

    Snapshot.objects.update(as_of=TODAY - timedelta(1))
    Installation.objects.update(daily_jobs_on=TODAY - timedelta(1))
    start_daily_jobs()
    start_daily_jobs()
    assert len(finish_runs()) == 1
    assert tables(cast.admin, "placement", frozen)["rates"]["Placement rate"]["part"] == 1
