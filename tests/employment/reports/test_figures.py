import html
import io
import re
from datetime import timedelta

import openpyxl
import pytest
from django.conf import settings

from employment.reports.display import as_text
from tests.actions import THIS_YEAR, bring, bring_history, downloaded, listed, logged, train
from tests.employment.reports.conftest import TODAY, pick, tables

pytestmark = pytest.mark.usefixtures("worked")


def test_the_three_rates_equal_the_worked_example(cast):
    rates = tables(cast.admin, "placement")["rates"]
    figures = ("part", "base", "rate", "last_year")
    assert pick(rates["Placement rate"], *figures) == (4, 10, 4 / 10, 1 / 4)
    assert pick(rates["Knowledge rate"], *figures) == (6, 10, 6 / 10, 2 / 4)
    assert pick(rates["Career outcomes rate"], *figures) == (4, 5, 4 / 5, 1 / 2)
    assert rates["Placement rate"]["change"] == pytest.approx(0.15)


def test_groups_add_up_and_one_without_outcomes_has_no_career_rate(cast):
    report = tables(cast.admin, "placement")
    figures = (
        "graduates",
        "known",
        "placed",
        "not_seeking",
        "pending",
        "rate",
        "nace_rate",
        "last_year",
    )
    for table, full, empty in (
        ("by_major", "Law", "Art"),
        ("by_college", "North", "South"),
        ("by_counsellor", "owner", "No counsellor"),
    ):
        assert pick(report[table][full], *figures) == (8, 6, 4, 1, 1, 1 / 2, 4 / 5, 1 / 4)
        assert pick(report[table][empty], *figures) == (2, 0, 0, 0, 0, 0, None, None)
    by_cohort = tables(cast.admin, "placement", "")["by_cohort"]
    assert [row["rate"] for row in by_cohort.values()] == [2 / 4, 4 / 10]
    assert tables(cast.admin, "placement", "cohort=1999") == {}


def test_a_past_date_counts_only_the_reports_up_to_it(cast):
    query = f"cohort={THIS_YEAR}&major=Law&as_of={TODAY - timedelta(1)}"
    assert pick(tables(cast.admin, "placement", query)["by_major"]["Law"], "known", "pending") == (
        1,
        0,
    )


def test_last_year_is_not_shown_as_zero_where_its_reports_bore_no_dates(cast):
    bring("summary", f"student_id,cohort,status\nX1,{THIS_YEAR - 5},SME\nX2,{THIS_YEAR - 4},SME")
    assert (
        "last_year"
        not in tables(cast.admin, "placement", f"cohort={THIS_YEAR - 4}")["rates"]["Placement rate"]
    )


def test_destinations_and_salaries(cast):
    report = tables(cast.admin, "destinations")
    counts = {
        key: {name: row["students"] for name, row in rows.items()} for key, rows in report.items()
    }
    assert counts["employers"] == {"Acme": 2, "<b>Bolt</b>": 1}
    assert counts["employer_types"] == {"State-owned enterprise": 2, "Other enterprise": 1}
    assert (counts["industries"], counts["cities"]) == ({"Software": 2}, {"Wuhan": 2, "Xi'an": 1})
    assert report["destinations"]["Employment agreement"]["share"] == 2 / 6
    assert pick(report["salaries"]["Law"], "students", "lower", "median", "upper") == (
        3,
        5000,
        6000,
        8500,
    )


def test_each_attribute_against_the_outcome(cast):
    report = tables(cast.admin, "associations")
    assert pick(
        report["gender"]["Female"], "in:State-owned", "in:Not employed", "students", "rate"
    ) == (2, 0, 4, 1)
    # Gender decides the class here, but six students cannot show that.
    assert pick(report["strength"]["Gender"], "strength", "reading") == (
        pytest.approx(1),
        "Could be chance",
    )
    hours = next(rows for key, rows in report.items() if "1–2" in rows)
    assert {name: row["students"] for name, row in hours.items()} == {
        "1–2": 2,
        "3": 1,
        "4–5": 2,
        "6": 1,
    }


def test_data_quality(cast):
    bring("grades", "student_id,course_code,score\nL1,C1,70")
    gaps = tables(cast.admin, "quality")["gaps"]
    assert [gaps[name]["students"] for name in ("No grades", "No counsellor", "No outcome")] == [
        9,
        2,
        4,
    ]


@pytest.mark.parametrize("language", ["en-gb", "zh-hans"])
def test_the_page_the_api_and_the_workbook_agree(cast, language):
    bring_history()
    train()
    cast.admin.browser.post("/language/", {"language": language})
    file = downloaded(cast.admin.browser.get(f"/reports/workbook/?cohort={THIS_YEAR}"))
    book = openpyxl.load_workbook(io.BytesIO(file))
    assert logged("Exported the reports") == [("admin", "")]
    assert not [c for sheet in book for row in sheet.iter_rows() for c in row if c.data_type == "f"]
    assert len(book.worksheets[0]._charts) >= 3
    compared = 0
    for name, sheet in zip(settings.REPORTS, book, strict=True):
        page = cast.admin.browser.get(f"/reports/{name}/?cohort={THIS_YEAR}")
        assert "<b>Bolt" not in page.text
        in_api, in_book = tables(cast.admin, name), iter(list(sheet.values)[2:])
        for shown in page.context["tables"]:
            table = shown.table
            next(row for row in in_book if row[0] == table.title and not any(row[1:]))
            next(in_book)
            for row_name, markup in shown.rows:
                figures = list(in_api[table.key][row_name].values())
                assert list(next(in_book))[: len(figures) + 1] == pytest.approx(
                    [row_name, *figures]
                )
                on_page = [
                    html.unescape(re.sub("<.*?>", "", td)) for td in markup.split("</td>")[:-1]
                ]
                assert on_page == [
                    as_text(f, c.kind) for f, c in zip(figures, table.columns, strict=True)
                ]
                compared += 1
    assert compared > 40


@pytest.mark.parametrize("who", ["admin", "owner"])
def test_every_count_leads_to_just_that_many_students(cast, who):
    person, followed = getattr(cast, who), 0
    for name in ("placement", "destinations", "associations", "quality"):
        page = person.browser.get(f"/reports/{name}/?cohort={THIS_YEAR}").text
        for address, count in set(re.findall(r'<td><a href="([^"]+)">(\d+)</a>', page)):
            assert len(listed(person, html.unescape(address))) == int(count), address
            followed += 1
    assert followed > 50


def test_last_year_s_rate_leads_to_those_who_were_placed_then(cast):
    page = cast.admin.browser.get("/reports/").text
    assert listed(cast.admin, html.unescape(re.search(r'href="([^"]+)">25.0%', page)[1])) == ["P1"]


@pytest.mark.parametrize(
    "where",
    ["figure%3Dx", "major_id%3Dx", "on%3D2020-99-01", "major_id%3D" + "9" * 30, "city%3D%2500"],
)
def test_an_altered_link_shows_nobody(cast, where):
    page = cast.admin.browser.get(
        f"/students/?behind=report%3Dplacement%26cohort%3Dall&where={where}"
    )
    assert page.status_code in {400, 404} or not page.context["rows"]
