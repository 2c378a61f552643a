import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gradcast.templatetags.display import percent
from graduates.models import Student
from mining.models import Forecast
from tests.actions import THIS_YEAR, bring, bring_history, downloaded, train


@pytest.fixture
def browser(cast):
    return cast.admin.browser


def listed(browser, query=""):
    return [row.student.number for row in browser.get(f"/students/?{query}").context["rows"]]


def pages_with_forecasts(model):
    student = Forecast.objects.first().student
    return ["/", "/students/", student.get_absolute_url(), model.get_absolute_url()]


def test_an_empty_installation_says_what_to_do_next(browser, cast):
    assert "Import your graduates" in browser.get("/").text
    assert "Import your graduates" in browser.get("/students/").text
    assert "No students are assigned to you" in cast.owner.browser.get("/").text
    bring("graduates", "student_id\n1")
    assert "import the outcomes" in browser.get("/").text
    bring_history()
    assert "train a model" in browser.get("/").text
    train(publish=False)
    assert "publish it" in browser.get("/").text


def test_the_dashboard_counts_each_student_once(browser):
    bring_history()
    bring("outcomes", "student_id,destination\nN1,80\nN2,70")
    train()
    context = browser.get("/").context
    whole = context["whole"]
    risks = Forecast.objects.filter(withdrawn_at=None).values_list("risk", flat=True)
    assert (whole.students, whole.open, whole.reported_unplaced) == (4, 3, 1)
    assert sum(each.total for each in context["classes"]) == pytest.approx(4)
    # One has signed, so the other three have missed some of their chances.
    assert whole.rate_so_far == 0.25 < whole.expected_rate < 1 - sum(risks) / 4


def test_the_list_shows_the_graduating_cohort_by_risk_and_filters(browser):
    bring_history()
    bring("outcomes", "student_id,destination\nN1,80\nN4,70")
    bring("graduates", f"student_id,standing,cohort\nN5,deferred,{THIS_YEAR}")
    train()
    assert listed(browser) == ["N2", "N4", "N3", "N1"]
    assert listed(browser, "sort=id&outcome=open") == ["N2", "N3", "N4"]
    assert listed(browser, "outcome=settled") == ["N1"]
    assert listed(browser, "outcome=unplaced") == ["N4"]
    assert listed(browser, "outcome=left") == ["N5"]
    assert listed(browser, "predicted=Large+enterprise") == ["N3"]
    assert listed(browser, "q=e007") == ["E007"]
    assert listed(browser, "q=%25") == listed(browser, "major=x") == []
    assert len(listed(browser, "cohort=all&page=3")) == 24
    export = downloaded(browser.get("/students/?export=csv")).decode().splitlines()
    assert [line[:2] for line in export[1:]] == listed(browser)
    assert "54 of 60 earlier graduates like this were not placed" in export[1]


def test_a_students_page_lights_their_path(browser):
    bring_history()
    train()
    forecast = Forecast.objects.get(student__number="N2")
    response = browser.get(forecast.student.get_absolute_url())
    assert response.context["tree"]["lit"] == [0, forecast.node]
    assert percent(forecast.risk) in response.text
    settled = browser.get(Student.objects.get(number="E002").get_absolute_url())
    assert "nothing to forecast" in settled.text


def test_a_model_no_better_than_the_base_rate_says_so_wherever_it_shows(browser, cast):
    bring_history()
    good = train()
    assert not any("no better than" in browser.get(p).text for p in pages_with_forecasts(good))
    weak = train(leave_out=["professional_score", "professional_grade"])
    assert all(
        "no better than the base rate" in browser.get(p).text for p in pages_with_forecasts(weak)
    )
    assert b"no better than" in downloaded(browser.get("/students/?export=csv"))
    assert cast.robot.api.get("/api/v1/forecasts/N1/").json()["beats_base_rate"] is False


def test_users_text_stays_text(browser):
    mark = "</script><img src=x>"
    rows = [
        f"{mark}{n},{mark},{mark},{mark}{n % 4 > 0},{'' if n > 39 else mark + 'ab'[n % 2]}"
        for n in range(42)
    ]
    header = f"student_id,name,major,{mark},status"
    source = bring("summary", "\n".join([header, *rows]), accept_new=True)
    for page in [
        *pages_with_forecasts(train()),
        source.get_absolute_url(),
        "/classes/",
        "/models/",
    ]:
        text = browser.get(page).text
        assert "<img src=x" not in text
        assert re.search("&lt;img src=x", text), page


def test_no_page_makes_more_queries_with_more_students(browser):
    def counts():
        pages = [*pages_with_forecasts(train()), "/imports/", "/runs/", "/models/"]
        for page in [*pages, "/api/v1/forecasts/", "/api/v1/graduates/"]:
            with CaptureQueriesContext(connection) as queries:
                browser.get(page)
            yield len(queries)

    bring_history()
    few = list(counts())
    rows = [f"M{n},Major {n % 9},{THIS_YEAR},{50 + n % 40}" for n in range(300)]
    bring("summary", "\n".join(["student_id,major,cohort,professional_grade", *rows]))
    assert list(counts()) == few


@pytest.mark.parametrize(
    ("share", "shown"), [(0.999, ">99%"), (0.001, "<1%"), (0.5, "50%"), (1.0, "100%"), (None, "–")]
)
def test_a_chance_is_never_rounded_to_certainty(share, shown):
    assert percent(share) == shown
