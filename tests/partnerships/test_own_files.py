"""An office's own sheet, with its own indicators and units, and the scheme that it then makes."""

import pytest
from django.core.exceptions import ValidationError
from django.utils import translation

from gradcast.importing.downloads import export_sheet
from gradcast.sheets.writing import download
from partnerships.models import Appraisal, Indicator, Scheme
from tests.actions import attempt, bring, downloaded, undo
from tests.partnerships.conftest import SCHEME, YEAR, appraised, post, save_scheme_as_shown

pytestmark = pytest.mark.usefixtures("office")


def adopt(person, from_year=None, **first):
    """A scheme of one indicator. Returns the refusal, if there is one."""
    told = SCHEME | {
        "group_weights": {"people": 100, "finance": 0, "materials": 0},
        "criteria": [{"group": "people", "weight": 100, "highest": 1e9} | first],
    }
    answer = post(person, "schemes/", told | ({"from_year": from_year} if from_year else {}))
    return "" if answer.status_code == 201 else answer.json()["error"]["message"]


def stored(header, cell, **options):
    bring("partnerships", f'employer,year,{header}\nAcme,{YEAR},"{cell}"', **options)
    return Appraisal.objects.get().values


@pytest.mark.parametrize(
    ("unit", "header", "cell", "value"),
    [
        ("万元", "Gifts", "12", 12),
        ("万元", "Gifts (元)", "120000", 12),
        ("万元", "Gifts", "120000元", 12),
        ("万元", "Gifts（百万元）", "2", 200),
        ("yuan", "Gifts【万元】", "1.5", 15_000),
        ("yuan", "Gifts (10k yuan)", "1.5", 15_000),
        ("yuan", "Gifts (万元)", "800元", 800),
        ("yuan", "Gifts", "3千万", 3e7),
        ("yuan", "Gifts", "10k", 10_000),
        ("yuan", "Gifts", "¥120,000", 120_000),
        ("yuan", "Gifts", "2 millions", 2e6),
    ],
)
def test_a_value_is_stored_in_its_indicator_s_unit(cast, unit, header, cell, value):
    adopt(cast.admin, name="Gifts", unit=unit)
    assert stored(header, cell) == {"Gifts": value}


def test_a_sheet_s_own_totals_and_numbers_are_no_indicators():
    header = "走访次数,总分,Rank,联系电话,Total score (100),Employer ID"
    bring(
        "partnerships",
        f"employer,year,{header}\nAcme,{YEAR},3,88,1,13800000000,88,7",
        accept_new=True,
    )
    assert Appraisal.objects.get().values == {"走访次数": 3}


def test_two_columns_that_look_like_one_indicator_are_both_kept():
    text = f"employer,year,Interns,Internships,grade,Rating\nAcme,{YEAR},30,2,A,4.5"
    bring("partnerships", text, accept_new=True)
    expected = {"internship_places": 30, "Internships": 2, "Rating": 4.5}
    assert Appraisal.objects.get().values == expected
    assert bring("partnerships", text).counts["unchanged"] == 1


def test_a_column_on_a_scale_of_its_own_can_be_kept_year_after_year():
    text = "employer,year,Satisfaction\nAcme,{0},85\nBrix,{0},70"
    assert "Satisfaction=extra" in str(attempt("partnerships", text.format(YEAR)).report["notes"])
    bring("partnerships", text.format(YEAR), mapping={"Satisfaction": "extra"})
    bring("partnerships", text.format(YEAR - 1))
    assert [each.values["indicator Satisfaction"] for each in Appraisal.objects.order_by("pk")] == [
        85,
        70,
    ] * 2


@pytest.mark.parametrize("language", ["en-gb", "zh-hans"])
@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_an_export_comes_back_the_same_here_and_elsewhere(cast, language, form):
    def records():
        fields = ["partnership__employer__name", "partnership__name", "partnership__kind", "year"]
        return list(Appraisal.objects.order_by(*fields).values(*fields, "values", "panel_grade"))

    source = bring(
        "partnerships",
        f"""
        employer,partnership,kind,year,placement rate,捐赠（万元）,"Visits, all",Values,grade
        Acme,,订单班,{YEAR},0.5%,1.125,3,-4,A
        Acme,Lab,,{YEAR},,20,,0,
        """,
        accept_new=True,
    )
    before = records()
    with translation.override(language):
        file = downloaded(
            download("x", form, export_sheet("partnerships", None, None, translated=True))
        )
    undo(source)
    assert not Indicator.objects.filter(code="捐赠（万元）").exists()
    bring("partnerships", file, accept_new=True)
    assert records() == before
    assert not adopt(cast.admin, YEAR, name="捐赠（万元）")
    assert bring("partnerships", file).counts["unchanged"] == 2


def test_the_first_scheme_offers_what_was_imported_and_can_score_that_year(cast):
    text = f"employer,year,Visits,Talks\nAcme,{YEAR},8,1\nBrix,{YEAR},2,5"
    bring("partnerships", text, accept_new=True)
    address = f"/partnerships/scheme/edit/?from_year={YEAR}"
    assert address in cast.admin.browser.get("/partnerships/").text
    acme = appraised(cast.admin)["Acme"]
    assert acme["values"] == {"Visits": 8, "Talks": 1}
    page = cast.viewer.browser.get(f"/partnerships/{acme['partnership']}/").text
    assert "<dt>Visits</dt><dd>8</dd>" in page
    emptied = {f"form-{row}-name": "" for row in range(17)} | {"form-17-weight": 100}
    save_scheme_as_shown(cast.admin, address, people=100, finance=0, materials=0, **emptied)
    assert [each.code for each in Scheme.objects.latest().criteria] == ["Visits"]
    assert [appraised(cast.admin)[each]["score"] for each in ("Acme", "Brix")] == [100, 25]


def test_a_scheme_must_fit_the_values_that_it_takes_over(cast):
    stored("Funding", "150000")
    said = f"Acme, {YEAR}: 150,000 is off the scale"
    assert said in adopt(cast.admin, YEAR, name="Funding", unit="yuan", highest=100)
    assert "present unit" in adopt(cast.admin, name="Funding", unit="万元")
    assert not adopt(cast.admin, name="Funding", unit="元", highest=100)


def test_thirds_add_up(cast):
    thirds = [{"name": n, "group": "people", "weight": 33.3, "highest": 9} for n in "XYZ"]
    groups = {"people": 100, "finance": 0, "materials": 0}
    post(cast.admin, "schemes/", SCHEME | {"group_weights": groups, "criteria": thirds})
    save_scheme_as_shown(cast.admin, "/partnerships/scheme/edit/")
    assert [each.share for each in Scheme.objects.latest().criteria] == pytest.approx([1 / 3] * 3)


def test_an_indicator_cannot_be_renamed_to_another_s_name():
    indicator = Indicator.objects.get(code="labs")
    indicator.name = "joint-courses"
    with pytest.raises(ValidationError, match="there twice"):
        indicator.full_clean()
