import pytest
import requests
from django.test import Client

from gradcast.models import Account
from tests.actions import signs_in
from tests.identity_provider import CLIENT_ID, CLIENT_SECRET, OTHER_KEY, identity_provider

OWNER = {"email": "Owner@example.edu", "email_verified": True}
TURNED_AWAY = ("/sign-in/", "")


@pytest.fixture
def provider(cast, settings):
    for name, address in {
        "owner": "owner",
        "robot": "robot",
        "admin": "two",
        "dean": "two",
    }.items():
        Account.objects.filter(username=name).update(email=f"{address}@example.edu")
    with identity_provider() as started:
        settings.OIDC_ISSUER = started.url
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET
        yield started


def way_back(browser, after="/students/"):
    there = browser.get("/sign-in/provider/", {"next": after}).url
    return requests.get(there, allow_redirects=False).headers["Location"]


def sign_on(provider, claims, **more):
    browser, provider.claims = Client(), claims
    answer = browser.get(way_back(browser, **more))
    return answer.url, answer.wsgi_request.user.get_username()


def test_the_account_is_found_by_a_verified_address(provider):
    assert "Use your university account" in Client().get("/sign-in/").text
    assert sign_on(provider, OWNER) == ("/students/", "owner")
    assert sign_on(provider, OWNER, after="//example.org/") == ("/", "owner")
    provider.userinfo = OWNER
    assert sign_on(provider, {}) == ("/students/", "owner")
    Account.objects.filter(username="owner").update(is_active=False)
    assert sign_on(provider, OWNER) == TURNED_AWAY


def test_nobody_else_gets_in(provider):
    others = [{"email": f"{each}@example.edu"} for each in ("new", "robot", "two")]
    others += [{"email": ""}, {"email_verified": False}, {"email_verified": None}]
    others += [{"aud": "another"}, {"iss": "another"}, {"nonce": "another"}, {"exp": 1}]
    for claims in others:
        assert sign_on(provider, OWNER | claims) == TURNED_AWAY, claims
    provider.userinfo = OWNER | {"sub": "2"}
    assert sign_on(provider, {}) == TURNED_AWAY
    provider.key = OTHER_KEY
    assert sign_on(provider, OWNER) == TURNED_AWAY


def test_by_name_and_without_passwords(provider, settings):
    settings.OIDC_CLAIM, settings.TAKES_PASSWORDS = "preferred_username", False
    assert sign_on(provider, {"preferred_username": "dean"}) == ("/students/", "dean")
    assert not signs_in("dean", "a-password-for-tests")


def test_the_provider_s_answer_works_once_and_only_in_the_browser_that_asked(provider):
    browser, provider.claims = Client(), OWNER
    back = way_back(browser)
    assert "did not work" in Client().get(back, follow=True).text
    assert browser.get(back).url == "/students/"
    browser.post("/sign-out/")
    assert browser.get(back).url == "/sign-in/"
