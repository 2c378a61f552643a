import html
import io
import re

import openpyxl
import pytest

from mining.models import Forecast
from tests.actions import THIS_YEAR, bring, bring_history, command, downloaded, listed, train
from tests.employment.reports.conftest import pick, tables


def test_the_expected_rate_has_a_tested_interval_and_matches_the_dashboard(cast):
    command("make_demo", "--students", 1500)
    assert (
        "need a published model" in cast.admin.api.get("/api/v1/reports/expected/").json()["note"]
    )
    model = train()
    assert model.rate_backtest["cohorts"] == [THIS_YEAR - 3, THIS_YEAR - 2, THIS_YEAR - 1]
    assert model.rate_backtest["covered"] >= 0.8 * model.rate_backtest["trials"]

    rows = tables(cast.admin, "expected", f"cohort={THIS_YEAR}&target=0.5")["by_major"]
    assert (
        rows["All majors"]["expected"] == cast.admin.browser.get("/").context["whole"].expected_rate
    )
    for row in rows.values():
        assert row["rate_so_far"] <= row["low"] < row["expected"] < row["high"] <= 1
        assert row["outlook"] == "On course"
    hindsight = cast.admin.browser.get("/reports/hindsight/")
    assert "this is the backtest" in hindsight.text
    assert sum(row.cells["students"] for row in hindsight.context["report"].tables[0].rows) == 300


def test_a_major_that_lags_behind_the_others_is_expected_to_fall_short(cast, colleges):
    lines = [
        f"M{n},{'Law' if n % 2 else 'Art'},{THIS_YEAR},{55 + 30 * (n % 4 > 1)}" for n in range(400)
    ]
    bring("summary", "\n".join(["student_id,major,cohort,professional_grade", *lines]))
    train()
    before = tables(cast.admin, "expected")["by_major"]
    bring(
        "outcomes", "\n".join(["student_id,destination", *(f"M{n},10" for n in range(3, 400, 4))])
    )
    after = tables(cast.admin, "expected")["by_major"]
    assert after["Art"]["expected"] < before["Art"]["expected"] - 0.03
    assert after["Art"]["outlook"].endswith("fall short")
    alone = tables(cast.admin, "expected", f"cohort={THIS_YEAR}&major=Art")["by_major"]
    assert alone["Art"]["expected"] == pytest.approx(after["Art"]["expected"])
    assert after["All majors"]["expected"] == pytest.approx(
        before["All majors"]["expected"], abs=0.05
    )


def test_hindsight_sets_the_forecasts_that_were_made_beside_the_final_outcomes(cast, colleges):
    train()
    risks = dict(Forecast.objects.values_list("student__number", "risk"))
    bring("outcomes", "student_id,destination\nN1,10\nN2,70\nN3,10")
    assert tables(cast.admin, "hindsight") == {}
    cast.admin.browser.post(f"/office/cohorts/{THIS_YEAR}/", {"state": "closed"})
    train(algorithm="id3")

    law = tables(cast.admin, "hindsight")["by_major"]["Law"]
    mean = (risks["N1"] + risks["N2"] + risks["N3"]) / 3
    assert pick(law, "students", "unplaced", "forecast_risk") == (3, 1, pytest.approx(mean))
    page = cast.admin.browser.get("/reports/hindsight/").text
    links = re.findall(r'<td><a href="([^"]+)">(\d+)</a>', page)
    assert [len(listed(cast.admin, html.unescape(a))) for a, _ in links] == [
        int(n) for _, n in links
    ]
    assert len(links) == 5


def test_hindsight_says_whom_it_leaves_out_and_trusts_no_model_on_its_own_cohort(cast, colleges):
    def hindsight(year):
        return cast.admin.api.get(f"/api/v1/reports/hindsight/?cohort={year}").json()

    bring("outcomes", "student_id,destination\nN1,10")
    train()
    assert f"Choose {THIS_YEAR - 1}" in hindsight(THIS_YEAR)["note"]
    assert 'href="/reports/hindsight/"' in (
        cast.admin.browser.get(f"/reports/placement/?cohort={THIS_YEAR}").text
    )
    bring("outcomes", "student_id,destination\nN2,70")
    for year, state in ((THIS_YEAR, "closed"), (THIS_YEAR - 1, "open"), (THIS_YEAR - 1, "closed")):
        cast.admin.browser.post(f"/office/cohorts/{year}/", {"state": state})
    assert "1 placed and 0 unplaced" in hindsight(THIS_YEAR)["note"]
    assert Forecast.objects.filter(student__cohort=THIS_YEAR - 1).exists()
    assert hindsight(THIS_YEAR - 1)["tables"] == {}


def test_the_workbook_keeps_the_target_that_was_typed(cast):
    bring_history()
    train()
    page = cast.admin.browser.get(f"/reports/expected/?cohort={THIS_YEAR}&target=99")
    file = downloaded(cast.admin.browser.get(f"/reports/workbook/?{page.context['query']}"))
    rows = openpyxl.load_workbook(io.BytesIO(file))["Expected rates"].values
    assert [row[-1] for row in rows if row[0] == "Law"] == ["Likely to fall short"]
