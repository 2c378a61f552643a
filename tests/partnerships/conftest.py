import pytest

from tests.actions import THIS_YEAR, bring

YEAR = THIS_YEAR - 1
# Shares of the whole: 30%, 20%, 30% and 20%.
SCHEME = {
    "group_weights": {"people": 50, "finance": 30, "materials": 20},
    "a_from": 80,
    "b_from": 60,
    "criteria": [
        {
            "name": "Interns",
            "group": "people",
            "weight": 60,
            "highest": 500,
            "full_at": 50,
            "is_count": True,
        },
        {
            "name": "Disputes",
            "group": "people",
            "weight": 40,
            "highest": 10,
            "direction": "lower",
            "is_count": True,
        },
        {"name": "Funding", "group": "finance", "weight": 100, "highest": 200_000, "unit": "yuan"},
        {"name": "Lab use", "group": "materials", "weight": 100, "highest": 100, "unit": "%"},
    ],
}


def post(person, path, told, method="post"):
    return getattr(person.api, method)(f"/api/v1/{path}", told, content_type="application/json")


def appraised(person, year=YEAR):
    """By employer."""
    listed = person.api.get(f"/api/v1/appraisals/?year={year}").json()["results"]
    return {each["employer"]: each for each in listed}


def save_scheme_as_shown(person, address, **changed):
    form = person.browser.get(address).context["form"]
    fields = [*form, *form.rows.management_form, *(field for row in form.rows for field in row)]
    shown = {each.html_name: each.value() for each in fields}
    posted = {name: value for name, value in (shown | changed).items() if value is not None}
    answer = person.browser.post(address, posted)
    assert answer.status_code == 302, (
        answer.context["form"].errors,
        answer.context["form"].rows.errors,
    )


def values_in(appraisal):
    return {each["indicator"]: each["value"] for each in appraisal["indicators"]}


@pytest.fixture
def scheme(cast):
    answer = post(cast.admin, "schemes/", SCHEME)
    assert answer.status_code == 201, answer.text


@pytest.fixture
def partners(scheme):
    """Synthetic. tests/partnerships/test_scoring.py works their scores out."""
    return bring(
        "partnerships",
        f"""
        employer,year,college,Interns,Disputes,Funding,Lab use,grade
        Acme,{YEAR},Law,40,1,100000,75,A
        Brix,{YEAR},Arts,80,0,,50,
        Crumb,{YEAR},Law,,,20000,,C
        Dyno,{YEAR},,10,6,0,20,
        """,
    )
