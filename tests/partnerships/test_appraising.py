import copy
import io
import re

import openpyxl
import pandas as pd
import pytest

from employment.models import Employer
from gradcast.errors import RefusalError
from gradcast.importing.declaration import importer_for
from gradcast.importing.writer import Writer
from graduates.erasing import erasing_job
from graduates.merging import merge_named, merge_students
from graduates.models import College
from partnerships.models import Appraisal, AppraisalYear, Indicator, Partnership, Scheme
from tests.actions import THIS_YEAR, bring, command, downloaded, finish_runs, refusal, student, undo
from tests.partnerships.conftest import (
    SCHEME,
    YEAR,
    appraised,
    post,
    save_scheme_as_shown,
    values_in,
)


def key_of(employer):
    return Partnership.objects.get(employer__name=employer).pk


def enter(person, employer, year=YEAR, **values):
    return post(
        person, "appraisals/", {"partnership": key_of(employer), "year": year, "values": values}
    )


def changed_scheme(position=0, **terms):
    told = copy.deepcopy(SCHEME)
    told["criteria"][position] |= terms
    return told


def test_the_default_scheme_adds_up_and_says_that_it_is_ours(cast):
    assert sum(each.share for each in Scheme.objects.get().criteria) == pytest.approx(1)
    assert "own suggestion" in cast.viewer.browser.get("/partnerships/scheme/").text


@pytest.mark.parametrize(
    ("told", "said"),
    [
        (changed_scheme(weight=50), "under “People” add up to 90, not to 100"),
        (
            SCHEME | {"group_weights": {"people": 50, "finance": 30, "materials": 30}},
            "add up to 110",
        ),
        (SCHEME | {"b_from": 85}, "Grade A must begin above grade B"),
        (changed_scheme(lowest=600), "from a lower number to a higher"),
        (changed_scheme(full_at=0), "Full marks for “Internship places” must lie on its scale"),
        (changed_scheme(full_at=5e-324), "must lie on its scale, and not at its worse end"),
        (changed_scheme(1, name="interns"), "“Internship places” is there twice"),
        (changed_scheme(weight="NaN"), "criteria.0.weight: A valid number is required"),
    ],
)
def test_a_scheme_that_does_not_hold_is_refused(cast, told, said):
    assert said in post(cast.admin, "schemes/", told).json()["error"]["message"]
    assert (Scheme.objects.count(), Indicator.objects.filter(name="Lab use").count()) == (1, 0)


def test_a_past_appraisal_keeps_its_scheme(cast, partners):
    stricter = SCHEME | {"a_from": 95, "b_from": 90}
    post(cast.admin, "schemes/", stricter)
    values = {"internship_places": 40, "disputes": 1, "teaching_funding": 100_000, "Lab use": 75}
    assert enter(cast.admin, "Acme", THIS_YEAR, **values).json()["grade"] == "C"
    assert enter(cast.admin, "Acme", **values).json()["grade"] == "B"
    post(cast.admin, "schemes/", stricter | {"from_year": YEAR})
    assert appraised(cast.admin)["Acme"]["grade"] == "C"


@pytest.mark.parametrize("language", ["en-gb", "zh-hans"])
def test_the_scheme_s_form_saves_what_it_shows(cast, language):
    cast.admin.browser.post("/language/", {"language": language})
    save_scheme_as_shown(cast.admin, "/partnerships/scheme/edit/")
    after, before = cast.admin.api.get("/api/v1/schemes/").json()["results"]
    assert after["criteria"] == before["criteria"]


def test_a_unit_cannot_change_while_a_year_keeps_the_old_one(cast, scheme):
    bring("partnerships", f"employer,year,Interns\nAcme,{YEAR},40")
    changed = copy.deepcopy(SCHEME)
    changed["criteria"][2] |= {"unit": "万元", "highest": 20}
    assert "For another unit" in post(cast.admin, "schemes/", changed).text
    assert post(cast.admin, "schemes/", changed | {"from_year": YEAR}).status_code == 201


def test_a_value_off_the_scale_is_refused_everywhere(cast, partners):
    said = "11 is off the scale of “Complaints and disputes”, which is 0 to 10."
    assert said in refusal("partnerships", f"employer,year,Disputes\nAcme,{YEAR},11")
    assert said in enter(cast.admin, "Acme", disputes=11).json()["error"]["message"]
    field = f"value_{Indicator.objects.get(code='disputes').pk}"
    assert (
        said in cast.admin.browser.post(f"/partnerships/{key_of('Acme')}/{YEAR}/", {field: 11}).text
    )
    assert (
        "no indicator “dispute”" in enter(cast.admin, "Acme", dispute=1).json()["error"]["message"]
    )
    assert enter(cast.admin, "Acme", **{"\ud800": 1}).status_code == 400
    assert values_in(appraised(cast.admin)["Acme"])["disputes"] == 1


def test_a_file_as_an_office_writes_it(cast, partners):
    text = f"""
        校企合作考核表
        合作企业;学年;实习人数;投入经费（万元）;Lab use;考核等级;合作类型
        acme;{YEAR - 1}-{YEAR};45人;12,5;80%;良好;订单班
    """
    bring("partnerships", text)
    acme = appraised(cast.admin)["Acme"]
    assert list(values_in(acme).values()) == [45, 1, 125_000, 80]
    assert (acme["panel_grade"], Partnership.objects.get(pk=acme["partnership"]).kind) == (
        "B",
        "sponsored_class",
    )
    assert "share or a percentage" in refusal(
        "partnerships", f"employer,year,Lab use\nAcme,{YEAR},0.8"
    )


def test_an_export_imports_again_unchanged_and_undo_takes_an_import_back(partners):
    assert bring("partnerships", command("export_records", "partnerships")).counts["unchanged"] == 4
    text = f"employer,year,Interns,Visits,Remarks\nAcme,{YEAR},3,7,fine\nNew,{YEAR - 1},4,2,fine"
    preview = bring("partnerships", text, accept_new=True, apply=False)
    assert (preview.counts["new"], preview.counts["changed"]) == (1, 1)
    later = bring("partnerships", text, accept_new=True)
    assert Appraisal.objects.get(partnership=key_of("New")).values == {
        "internship_places": 4,
        "Visits": 2,
    }
    undo(later)
    assert not Indicator.objects.filter(name__in=["Visits", "Remarks"]).exists()
    assert Appraisal.objects.get(partnership=key_of("Acme")).values["internship_places"] == 40
    undo(partners)
    assert not Partnership.objects.exists()


def test_a_row_without_a_name_means_the_employer_s_only_partnership(scheme):
    bring("partnerships", f"employer,year,partnership\nAcme,{YEAR},Lab")
    bring("partnerships", f"employer,year\nAcme,{THIS_YEAR}")
    assert Partnership.objects.get().appraisals.count() == 2
    bring("partnerships", f"employer,year,partnership\nAcme,{YEAR},Course")
    assert "several partnerships" in refusal("partnerships", f"employer,year\nAcme,{YEAR}")
    backwards = f"employer,year,start,end\nBrix,{YEAR},2020-05-01,2019-05-01"
    assert "cannot end before it starts" in refusal("partnerships", backwards)


def hire(count):
    people = [f"H{n}" for n in range(count)]
    bring(
        "graduates", "student_id,cohort\n" + "".join(f"{n},{YEAR}\n" for n in [*people, "U", "X"])
    )
    lines = "".join(f"{n},10,Acme,{5000 + 1000 * i}\n" for i, n in enumerate(people))
    bring("outcomes", f"student_id,destination,employer,salary\n{lines}U,70,,")
    return [*people, "U", "X"]


def test_indicators_that_the_records_tell_are_computed_and_else_missing(cast):
    def computed(employer, year=YEAR):
        values = values_in(appraised(cast.admin, year)[employer])
        return [
            values[c]
            for c in ("graduates_hired", "median_salary", "placement_rate", "postings_offered")
        ]

    bring("partnerships", f"employer,year\nAcme,{YEAR}\nBrix,{YEAR}\nAcme,{THIS_YEAR}")
    assert computed("Acme") == [None] * 4
    hire(4)
    assert computed("Acme") == [4, None, None, None]
    told = {"student_ids": hire(7)}
    post(cast.admin, f"partnerships/{key_of('Acme')}/participants/", told, "put")
    bring("postings", "title,employer\nClerk,Acme\nCook,Acme\nCook,Brix")
    # Seven of the eight whose outcome is known.
    assert computed("Acme") == [7, 8_000, 87.5, None]
    assert computed("Brix") == [0, None, None, None]
    assert computed("Acme", THIS_YEAR) == [None, None, None, 2]
    enter(cast.admin, "Acme", graduates_hired=9)
    assert computed("Acme")[0] == 9


def test_a_closed_year_does_not_change(cast):
    source = bring("partnerships", f"employer,year,Interns\nAcme,{YEAR},5")
    hire(2)
    cast.admin.browser.post(f"/partnerships/years/{YEAR}/close/")
    before = appraised(cast.admin)
    hire(6)
    post(cast.admin, "schemes/", SCHEME | {"from_year": YEAR})
    assert enter(cast.admin, "Acme", mentors=1).status_code == 409
    assert cast.admin.api.delete(f"/api/v1/partnerships/{key_of('Acme')}/").status_code == 409
    assert "is closed" in refusal("partnerships", f"employer,year,Interns\nAcme,{YEAR},6")
    bring("partnerships", command("export_records", "partnerships"))
    with pytest.raises(RefusalError, match="is closed"):
        undo(source)
    assert appraised(cast.admin) == before
    cast.admin.browser.post(f"/partnerships/years/{YEAR}/close/", {"open": ""})
    assert values_in(appraised(cast.admin)["Acme"])["graduates_hired"] == 6


def test_a_dean_keeps_only_their_college_s_partnerships(cast, partners):
    cast.dean.account.limit_to([College.objects.get(name="Law")])
    assert set(appraised(cast.dean)) == {"Acme", "Crumb", "Dyno"}
    assert [enter(cast.dean, n).status_code for n in ("Acme", "Brix", "Dyno")] == [200, 404, 404]
    assert (
        post(cast.dean, "partnerships/", {"employer": "New", "college": "Arts"}).status_code == 400
    )
    assert post(cast.dean, "schemes/", SCHEME).status_code == 403
    assert enter(cast.viewer, "Acme").status_code == 403
    rows = f"employer,year,college\nBrix,{YEAR},Law\nDyno,{YEAR},\nAcme,{YEAR},Arts\nNew,{YEAR},"
    file = io.BytesIO(rows.encode())
    file.name = "partners.csv"
    cast.dean.api.post(
        "/api/v1/imports/", {"kind": "partnerships", "file": file, "skip_bad_rows": True}
    )
    finish_runs()
    colleges = dict(Partnership.objects.values_list("employer__name", "college__name"))
    assert colleges == {"Acme": "Law", "Brix": "Arts", "Crumb": "Law", "Dyno": None, "New": "Law"}


def test_merging_employers_keeps_both_partnerships(cast, partners):
    kept, duplicate = Employer.objects.filter(name__in=["Acme", "Brix"])
    merge_named(kept=kept, duplicates=[duplicate], by=cast.admin.account)
    assert Appraisal.objects.filter(partnership__employer=kept).count() == 2


def test_participants_follow_a_merge_and_an_erasure(cast, partners):
    hire(2)
    path = f"partnerships/{key_of('Acme')}/participants/"
    post(cast.admin, path, {"student_ids": ["H0", "H1", "U"]}, "put")
    merge_students(kept=student("X"), duplicate=student("U"), by=cast.admin.account)
    merge_students(kept=student("H0"), duplicate=student("X"), by=cast.admin.account)
    erasing_job(student("H1")).run_here()
    assert cast.admin.api.get(f"/api/v1/{path}").json() == {"student_ids": ["H0"]}


def test_a_dean_cannot_undo_a_change_to_what_is_no_longer_theirs(cast, partners):
    cast.dean.account.limit_to([College.objects.get(name="Law")])
    writer = Writer(Appraisal, preview=True, limited=False)
    row = Partnership.objects.filter(employer__name="Brix").values("employer_id", "name").get()
    writer.upsert(Partnership, pd.DataFrame([row | {"kind": "course"}]), list(row))
    with pytest.raises(RefusalError, match="your own colleges"):
        importer_for("partnerships", cast.dean.account).check_reach(writer.steps)


def test_the_page_and_the_workbook_agree_and_show_missing_as_missing(cast, partners):
    Employer.objects.filter(name="Dyno").update(name="=Dyno<b>")
    content = downloaded(cast.viewer.browser.get(f"/partnerships/?year={YEAR}&export=xlsx"))
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert [(row[0], row[1], row[3], row[4]) for row in list(book["Ranking"].values)[1:]] == [
        (1, "Brix", 85.7, "A"),
        (2, "Acme", 72, "B"),
        (3, "=Dyno<b>", 18, "C"),
        (None, "Crumb", None, None),
    ]
    assert book["Ranking"]["B4"].data_type == "s"
    assert ("Brix", "Funding for teaching", "Missing", "yuan", None, None) in book[
        "Indicators"
    ].values
    listed = cast.viewer.browser.get("/partnerships/").text
    assert re.findall(r"<b>([\d.]+)</b>", listed) == ["85.7", "72.0", "18.0"]
    assert "=Dyno&lt;b&gt;" in listed
    page = cast.viewer.browser.get(f"/partnerships/{key_of('Brix')}/").text
    assert page.count(">Missing<") == 1
    assert "between 60.0 and 90.0" in page


def test_the_trend_runs_from_the_earliest_year(cast, partners):
    bring("partnerships", f"employer,year,Interns,Funding\nAcme,{YEAR - 1},25,100000")
    chart = cast.viewer.browser.get(f"/partnerships/{key_of('Acme')}/").context["chart"]
    assert (chart.categories, chart.series[0][1]) == ([str(YEAR - 1), str(YEAR)], [50, 72])


def test_the_ranking_names_those_not_appraised_yet(cast, partners):
    post(cast.admin, "partnerships/", {"employer": "Elm"})
    assert "Elm" in cast.admin.browser.get("/partnerships/").text.split("Not appraised yet")[1]


def test_a_year_goes_with_its_last_appraisal(cast):
    bring("partnerships", f"employer,year\nAcme,{YEAR}")
    cast.admin.api.delete(f"/api/v1/partnerships/{key_of('Acme')}/")
    assert not AppraisalYear.objects.exists()
