import re

import pytest
from django.core.management import CommandError
from django.test import Client

from gradcast.models import Account, Token
from graduates.models import College
from tests.actions import bring, command, logged, signs_in, student

NEW_PASSWORD = dict.fromkeys(["new_password1", "new_password2"], "another-long-password")


def test_create_account_prints_a_token_that_is_stored_hashed(office, monkeypatch):
    monkeypatch.delenv("GRADCAST_PASSWORD", raising=False)
    printed = command("create_account", "ann", "--role", "counsellor").splitlines()
    client = Client(headers={"Authorization": f"Token {printed[-1]}"})
    assert client.get("/api/v1/graduates/").status_code == 200
    assert Token.objects.get().digest != printed[-1]
    assert signs_in("ANN", printed[1].removeprefix("Password: "))
    with pytest.raises(CommandError, match="already exists"):
        command("create_account", "Ann", "--role", "admin")
    Account.objects.update(is_active=False)
    assert client.get("/api/v1/graduates/").status_code == 401


def test_an_api_account_cannot_sign_in_to_the_pages(cast):
    posted = {"username": "robot", "password": "a-password-for-tests"}
    assert "use their token" in Client().post("/sign-in/", posted).text


def test_pages_are_never_cached(cast):
    assert "no-store" in cast.admin.browser.get("/students/")["Cache-Control"]


def test_an_unknown_host_name_is_explained(office):
    assert "GRADCAST_HOSTS" in Client(SERVER_NAME="careers.example").get("/health/").text


def set_password(link):
    browser = Client()
    return browser.post(browser.get(link).url, NEW_PASSWORD)


def test_an_admin_invites_someone_to_some_colleges(cast, colleges):
    law = College.objects.get(name="Law")
    posted = {"username": "bo", "role": "viewer", "is_active": "on", "colleges": [law.pk]}
    link = cast.admin.browser.post("/office/accounts/new/", posted).context["link"]
    assert not signs_in("bo", "")
    set_password(link)
    assert "has been used" in Client().get(link).text

    browser = Client()
    assert signs_in("bo", NEW_PASSWORD["new_password1"], browser)
    assert browser.get("/dashboard/?cohort=all").context["whole"].students == 2
    assert logged("Made an account") == [("admin", "")]


def test_an_account_whose_college_is_deleted_reaches_nobody(cast, colleges):
    bring("graduates", "student_id,college\nN1,Arts\nN3,Arts")
    College.objects.get(name="Law").delete()
    page = f"/office/accounts/{cast.dean.account.pk}/"
    cast.admin.browser.post(page, {"username": "dean", "role": "admin", "is_active": "on"})
    assert cast.dean.api.get("/api/v1/graduates/").json()["results"] == []


def test_create_account_limits_to_a_college(cast, colleges):
    token = command("create_account", "portal", "--role", "api", "--college", "arts").split()[-1]
    rows = Client(headers={"Authorization": f"Token {token}"}).get("/api/v1/graduates/").json()
    assert [row["student_id"] for row in rows["results"]] == ["N2", "N4"]
    with pytest.raises(CommandError, match="no college"):
        command("create_account", "other", "--role", "api", "--college", "Music")


def test_tokens_are_issued_and_revoked(cast):
    page = cast.admin.browser.post(f"/office/accounts/{cast.viewer.account.pk}/token/")
    client = Client(headers={"Authorization": f"Token {page.context['token']}"})
    assert client.get("/api/v1/graduates/").status_code == 200
    cast.admin.browser.post(f"/office/tokens/{Token.objects.latest('pk').pk}/revoke/")
    assert client.get("/api/v1/graduates/").status_code == 401


def test_an_admin_cannot_take_their_own_rights_away(cast):
    posted = {"username": "admin", "role": "counsellor"}
    cast.admin.browser.post(f"/office/accounts/{cast.admin.account.pk}/", posted)
    assert Account.objects.get(username="admin").is_full_admin


def test_an_account_with_a_caseload_keeps_a_role_that_can_counsel(cast, colleges):
    posted = {"username": "owner", "role": "viewer", "is_active": "on"}
    page = cast.admin.browser.post(f"/office/accounts/{cast.owner.account.pk}/", posted)
    assert "caseload over first" in page.text


def test_a_forgotten_password_is_reset_by_mail(cast, mailbox):
    Account.objects.update(email="shared@example.edu")
    Account.objects.exclude(username__in=["owner", "robot"]).update(is_active=False)
    Client().post("/password/forgotten/", {"email": "nobody@example.edu"})
    Client().post("/password/forgotten/", {"email": "Shared@example.edu"})
    [mail] = mailbox
    set_password(re.search(r"http\S+", mail.get_content())[0])
    assert signs_in("owner", NEW_PASSWORD["new_password1"])


def test_without_mail_the_page_says_whom_to_ask(office):
    assert "Ask an admin" in Client().post("/password/forgotten/", {"email": "a@b.example"}).text


def test_changing_the_address_takes_the_password(cast):
    assert (
        "Type your password" in cast.owner.browser.post("/profile/", {"email": "a@b.example"}).text
    )
    cast.owner.browser.post(
        "/profile/", {"email": "a@b.example", "password": "a-password-for-tests"}
    )
    assert Account.objects.get(username="owner").email == "a@b.example"


def test_edits_in_the_admin_are_logged_without_their_values(cast, colleges):
    posted = {"name": "A new name", "cohort": student("N1").cohort_id}
    cast.admin.browser.post(f"/admin/graduates/student/{student('N1').pk}/change/", posted)
    assert student("N1").name == "A new name"
    page = cast.admin.browser.get("/office/audit/?student_number=N1&action=Changed+a+record")
    [entry] = page.context["page"]
    assert (entry.actor, entry.detail.split(", ")[:2]) == ("admin", ["student", "name"])
    assert "A new name" not in entry.detail
    for end, found in {"gte": 1, "lte": 0}.items():
        asked = f"/office/audit/?action=Changed+a+record&at__date__{end}=2020-01-01"
        assert len(cast.admin.browser.get(asked).context["page"]) == found
