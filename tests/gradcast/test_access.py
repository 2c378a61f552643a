"""Every route, as every role."""

import re

import pytest
from django.core.management import CommandError
from django.test import Client
from django.urls import URLResolver, get_resolver

from gradcast.models import Account, Import, Run, Token
from graduates.models import Student
from mining.jobs import comparison_job
from mining.models import Comparison
from tests.actions import bring, bring_history, command, train

PUBLIC = {"health", "sign-in"}
SIGNED_IN = {
    *("sign-out", "change-password", "schema", "docs", "placement", "student-list"),
    *("student-detail", "forecast-list", "forecast-detail", "model-list", "model-detail"),
}
OFFICE = {
    "dashboard",
    "students",
    "student",
    "models",
    "model",
    "model-tree",
    "model-card",
    "export-model",
    "what-if",
    "comparison",
}
# Any other route is the admins'.
OPEN_TO = {None: PUBLIC, "robot": PUBLIC | SIGNED_IN, "owner": PUBLIC | SIGNED_IN | OFFICE}


@pytest.fixture
def model(cast):
    bring_history()
    bring("graduates", "student_id,counsellor\nN1,owner\nN2,teammate")
    comparison_job(algorithms=["id3"]).run_here()
    return train()


def routes(model, patterns=None, prefix=""):
    ids = {"students": Student.objects.get(number="N1").pk, "models": model.pk}
    ids |= {"runs": Run.objects.first().pk, "imports": Import.objects.first().pk}
    ids["comparisons"] = Comparison.objects.get().pk
    for each in patterns or get_resolver().url_patterns:
        path = prefix + str(each.pattern).strip("^$")
        if path.startswith("admin/"):
            continue
        if isinstance(each, URLResolver):
            yield from routes(model, each.url_patterns, path)
            continue
        path = (
            re.sub(r"\(\?P<student_id>.*?\)", "N1", path)
            .replace("<slug:kind>", "grades")
            .replace("<slug:file_type>", "svg")
        )
        path = re.sub(r"(\w+)/(<int:pk>|\(\?P<pk>.*?\))", lambda m: f"{m[1]}/{ids[m[1]]}", path)
        yield each.name, f"/{path}"


def is_turned_away(response):
    to_sign_in = response.status_code == 302 and response.url.startswith("/sign-in/?next=")
    return to_sign_in or response.status_code in {401, 403}


@pytest.mark.parametrize("who", [None, "robot", "owner"])
def test_each_route_admits_only_its_roles(cast, model, who):
    client = getattr(cast, who).browser if who else Client()
    for name, path in routes(model):
        if name in OPEN_TO[who]:
            assert not is_turned_away(client.get(path)), path
        else:
            answers = [r for r in (client.get(path), client.post(path)) if r.status_code != 405]
            assert answers, path
            assert all(map(is_turned_away, answers)), path
    assert is_turned_away(client.post("/api/v1/models/"))
    assert client.get("/admin/graduates/student/").status_code == 302


def test_an_admin_opens_every_route(cast, model):
    for name, path in routes(model):
        expected = {404} if name.endswith("bad-rows") else {200, 405}
        assert cast.admin.browser.get(path).status_code in expected, path


def test_a_counsellor_reaches_only_their_caseload(cast, model):
    browser, api = cast.owner.browser, cast.owner.api
    other = Student.objects.get(number="N2")
    assert browser.get(other.get_absolute_url()).status_code == 404
    for path in ("/students/?cohort=all", "/students/?q=Student"):
        assert re.findall(r"Student \d", browser.get(path).text) == ["Student 1"]
    export = b"".join(browser.get("/students/?cohort=all&export=csv").streaming_content)
    assert len(export.splitlines()) == 2
    assert browser.get("/").context["whole"].students == 1
    assert api.get("/api/v1/reports/placement/").json()["graduates"] == 1
    for path in ("/api/v1/graduates/", "/api/v1/forecasts/"):
        assert [row["student_id"] for row in api.get(path).json()["results"]] == ["N1"]
        assert api.get(f"{path}N2/").status_code == 404


def test_create_account_prints_a_token_that_is_stored_hashed(office, monkeypatch):
    monkeypatch.delenv("GRADCAST_PASSWORD", raising=False)
    printed = command("create_account", "ann", "--role", "counsellor").splitlines()
    client = Client(headers={"Authorization": f"Token {printed[-1]}"})
    assert client.get("/api/v1/graduates/").status_code == 200
    assert Token.objects.get().digest != printed[-1]
    assert Client().login(username="ANN", password=printed[1].removeprefix("Password: "))
    with pytest.raises(CommandError, match="already exists"):
        command("create_account", "Ann", "--role", "admin")
    Account.objects.update(is_active=False)
    assert client.get("/api/v1/graduates/").status_code == 401


def test_an_api_account_cannot_sign_in_to_the_pages(cast):
    posted = {"username": "robot", "password": "a-password-for-tests"}
    assert "use their token" in Client().post("/sign-in/", posted).text


def test_pages_are_never_cached(cast):
    assert "no-store" in cast.admin.browser.get("/students/")["Cache-Control"]


def test_an_admin_cannot_remove_themselves(cast):
    page = f"/admin/gradcast/account/{cast.admin.account.pk}/"
    cast.admin.browser.post(f"{page}change/", {"username": "admin", "role": "counsellor"})
    cast.admin.browser.post(f"{page}delete/", {"post": "yes"})
    assert Account.objects.get(username="admin").is_admin


def test_an_unknown_host_name_is_explained(office):
    assert "GRADCAST_HOSTS" in Client(SERVER_NAME="careers.example").get("/health/").text
