import json
from datetime import date, timedelta

import pytest
from django.utils import timezone

from employment.models import OutcomeClass
from gradcast.database import writing_records
from gradcast.errors import RefusalError
from gradcast.models import Account
from gradcast.runs.daily import start_daily_jobs
from graduates.changes import announce_everyone
from graduates.models import Cohort
from mining.jobs import publishing_job
from tests.actions import THIS_YEAR, act, bring, finish_runs, student, tell, train, undo

pytestmark = pytest.mark.usefixtures("colleges")


def pages(person, path, between=lambda: None):
    while path:
        page = person.api.get(path).json()
        yield page
        path = page["next"]
        between()


class Mirror:
    """A client that follows the documentation."""

    def __init__(self, person):
        self.person, self.since, self.held = person, "", {}

    def pull(self, between=lambda: None):
        pulled = list(
            pages(self.person, f"/api/v1/forecast-changes/?page_size=1&since={self.since}", between)
        )
        self.held = {} if pulled[0]["reset"] else self.held
        changes = [change for page in pulled for change in page["results"]]
        for change in changes:
            self.held[change["student_id"]] = change["forecast"]
        self.held = {number: each for number, each in self.held.items() if each}
        self.since = pulled[-1]["as_of"]
        return [(change["student_id"], change["withdrawn"]) for change in changes]

    @property
    def is_in_step(self):
        rows = self.person.api.get("/api/v1/forecasts/").json()["results"]
        return self.held == {row["student_id"]: row for row in rows}


def test_the_feed_has_just_what_changed_and_what_was_withdrawn(cast):
    train()
    mirror = Mirror(cast.robot)
    assert len(mirror.pull()) == 4
    assert mirror.pull() == []
    bring("grades", "student_id,course_code,score\nN2,C1,90")
    tell(cast.admin, "N1", "10")
    act(cast.admin, "N3", "opt-out", opted_out="on")
    assert mirror.pull() == [("N1", True), ("N2", False), ("N3", True)]
    assert mirror.is_in_step
    for since in (date.today(), f"{THIS_YEAR - 1}-01-01T08:00:00+08:00"):
        assert (
            len(cast.robot.api.get(f"/api/v1/forecast-changes/?since={since}").json()["results"])
            == 4
        )


@pytest.mark.parametrize("who", ["robot", "owner", "dean"])
def test_a_mirror_stays_in_step_through_every_kind_of_change(cast, who):
    train()
    mirror, imports = Mirror(getattr(cast, who)), []
    mirror.pull()
    new = f"student_id,cohort,college,counsellor\nN5,{THIS_YEAR},Law,owner"
    for change in (
        lambda: imports.append(bring("graduates", new)),
        lambda: undo(imports[0]),
        lambda: act(cast.admin, "N1", "change-id", number="X1"),
        lambda: act(cast.admin, "N2", "assign", counsellor=cast.owner.account.pk),
        lambda: bring("graduates", "student_id,college,counsellor\nN3,Arts,teammate"),
        lambda: act(cast.admin, "N4", "merge", duplicate="N2", confirmed=student("N2").pk),
        lambda: train(algorithm="id3"),
        lambda: (act(cast.admin, "X1", "erase", number="X1"), finish_runs()),
    ):
        change()
        mirror.pull()
        assert mirror.is_in_step


def test_what_changes_during_a_pull_comes_in_the_next(cast):
    train()
    mirror, changes = Mirror(cast.robot), [lambda: tell(cast.admin, "N1", "10")]
    mirror.pull(between=lambda: changes and changes.pop()())
    mirror.pull()
    assert mirror.is_in_step


def test_a_cohort_that_the_calendar_closes_is_withdrawn(cast):
    train()
    tell(cast.admin, "N1", "70")
    mirror = Mirror(cast.robot)
    mirror.pull()
    Cohort.objects.update(state="closed")  # As at midnight: nothing announces it.
    start_daily_jobs()
    finish_runs()
    assert mirror.pull() == [("N1", True)]


def test_a_pull_that_a_publish_interrupts_is_all_of_one_model(cast):
    old, new = train(), train(algorithm="id3", publish=False)
    whole = cast.robot.api.get("/api/v1/forecasts/").json()["results"]
    publish = [publishing_job(new).run_here]
    pulled = pages(
        cast.robot, "/api/v1/forecasts/?page_size=1", lambda: publish and publish.pop()()
    )
    assert [row for page in pulled for row in page["results"]] == whole
    assert cast.robot.api.get("/api/v1/forecasts/N1/").json()["model"] == new.pk

    rows = cast.owner.api.get(f"/api/v1/forecasts/?model={old.pk}").json()["results"]
    assert [row["student_id"] for row in rows] == ["N1", "N3"]
    train()
    assert cast.robot.api.get(f"/api/v1/forecasts/?model={old.pk}").status_code == 409


def stream(person, query=""):
    return person.api.get(f"/api/v1/forecasts/?stream=true&{query}").streaming_content


def test_a_stream_is_the_pages_in_one_answer_even_across_a_publish(cast, monkeypatch):
    monkeypatch.setattr("mining.api.forecasts._STREAMED_AT_ONCE", 1)
    assert json.loads(b"".join(stream(cast.robot)))["results"] == []
    train()
    for person, query in (cast.owner, ""), (cast.robot, "min_risk=0.5"), (cast.robot, ""):
        page = person.api.get(f"/api/v1/forecasts/?{query}").json()
        assert json.loads(b"".join(stream(person, query))) == page

    parts = stream(cast.robot)
    begun = next(parts) + next(parts)
    train(algorithm="id3")
    lines = (begun + b"".join(parts)).splitlines()
    assert [json.loads(line.rstrip(b",")) for line in lines[1:-1]] == page["results"]


def test_a_stream_that_two_publishes_overtake_is_left_unfinished(cast, monkeypatch):
    monkeypatch.setattr("mining.api.forecasts._STREAMED_AT_ONCE", 1)
    train()
    parts = stream(cast.robot)
    train()
    train()
    with pytest.raises(RefusalError, match="Start again"):
        list(parts)


def test_pages_lead_forward_and_back(cast):
    train()
    for path in "/api/v1/forecasts/?page_size=1", "/api/v1/graduates/?page_size=50":
        forward = list(pages(cast.robot, path))
        back = [forward[-1]]
        while back[0]["previous"]:
            back.insert(0, cast.robot.api.get(back[0]["previous"]).json())
        assert len(forward) > 2
        assert back == forward


def test_nothing_remembered_outlives_what_it_came_from(cast, monkeypatch):
    def read(person):
        rows = person.api.get("/api/v1/forecasts/").json()["results"]
        return {each["student_id"]: each["reasons"][0]["text"] for each in rows}

    train()
    tell(cast.admin, "N2", "70")
    assert (list(read(cast.robot)), list(read(cast.dean))) == (
        ["N1", "N2", "N3", "N4"],
        ["N1", "N3"],
    )
    cast.dean.account.limit_to([])
    assert read(cast.dean) == {}

    with writing_records():
        OutcomeClass.objects.filter(code="Large enterprise").update(name="Big firms")
        announce_everyone()
    assert "“Big firms”" in read(cast.robot)["N1"]
    Account.objects.filter(username="robot").update(language="zh-hans")
    assert "专业课" in read(cast.robot)["N1"]

    later = timezone.now() + timedelta(days=800)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "N2" not in read(cast.robot)
