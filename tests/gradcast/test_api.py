import pytest
from django.core.management import call_command
from django.test import Client

from tests.actions import bring


@pytest.mark.parametrize(
    ("who", "method", "path", "status", "code"),
    [
        (None, "get", "forecasts/", 401, "not_authenticated"),
        ("robot", "get", "runs/", 403, "permission_denied"),
        ("robot", "get", "graduates/nobody/", 404, "not_found"),
        ("robot", "get", "no-such-path/", 404, "not_found"),
        ("robot", "get", "models/99999999999999999999/", 404, "not_found"),
        ("robot", "get", "graduates/?cursor=cD14", 404, "not_found"),
        ("robot", "get", "graduates/?cohort=soon", 400, "invalid"),
        ("robot", "get", "graduates/?search=%00", 400, "invalid"),
        ("robot", "get", "graduates/a%00/", 400, "invalid"),
        ("robot", "delete", "graduates/1/", 405, "method_not_allowed"),
        ("admin", "post", "imports/", 400, "invalid"),
    ],
)
def test_one_error_shape(cast, who, method, path, status, code):
    response = getattr(getattr(cast, who).api if who else Client(), method)(f"/api/v1/{path}")
    error = response.json()["error"]
    assert (response.status_code, error["code"]) == (status, code)
    assert set(error) == {"code", "message", "fields"}


@pytest.mark.parametrize("posted", [{"date_order": "\ud800"}, {"mapping": {"\ud800": "name"}}])
def test_half_a_character_is_refused(cast, posted):
    source = bring("graduates", "student_id\nS1", apply=False)
    response = cast.admin.api.post(
        f"/api/v1/imports/{source.pk}/apply/", posted, "application/json"
    )
    assert (response.status_code, list(response.json()["error"]["fields"])) == (400, list(posted))


def test_lists_come_a_hundred_to_a_page(cast):
    bring("graduates", "\n".join(["student_id", *map(str, range(1, 131))]))
    first = cast.robot.api.get("/api/v1/graduates/").json()
    second = cast.robot.api.get(first["next"]).json()
    assert (len(first["results"]), len(second["results"]), second["next"]) == (100, 30, None)


def test_the_schema_is_valid_and_raises_no_warning(office, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/v1/forecasts/{student_id}/" in (tmp_path / "schema.yml").read_text()


def test_migrations_match_the_models(office):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)
