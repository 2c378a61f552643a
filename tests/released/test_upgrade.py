"""first.json.gz is synthetic: what the first release stored, and what it showed of that."""

import gzip
import json
from pathlib import Path

import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.core.management.color import no_style
from django.core.serializers import python
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.test import Client

from employment.models import Outcome
from gradcast.encryption import decrypt_text
from gradcast.installation import make_ready
from gradcast.models import Account, Import
from mining.jobs import publishing_job
from mining.models import Listing, TrainedModel
from mining.models.results import headline_of
from tests.actions import command, exported, logged, student, undo

RELEASED = json.loads(gzip.decompress(Path(__file__).with_name("first.json.gz").read_bytes()))
APPS = ["mining", "employment", "courses", "graduates", "gradcast"]


@pytest.fixture
def upgraded(office, settings, monkeypatch):
    settings.ENCRYPTION_KEY = "released-format-key"
    executor = MigrationExecutor(connection)
    first = [(app, "0001_initial") for app in APPS]
    executor.migrate(first)
    djangos = {"admin", "auth", "contenttypes", "sessions"}
    of_django = [node for node in executor.loader.graph.leaf_nodes() if node[0] in djangos]
    state = executor.loader.project_state([*first, *of_django])
    try:
        with monkeypatch.context() as patch, transaction.atomic():
            patch.setattr(python, "apps", state.apps)
            for row in python.Deserializer(RELEASED["rows"]):
                row.save()
            for statement in connection.ops.sequence_reset_sql(no_style(), state.apps.get_models()):
                connection.cursor().execute(statement)
        make_ready()
    finally:
        call_command("migrate", verbosity=0)
        ContentType.objects.clear_cache()
    browser = Client()
    browser.force_login(Account.objects.get(username="admin"))
    return browser


def test_what_the_first_release_stored_opens_whole(upgraded):
    seen = RELEASED["seen"]
    for kind in ("graduates", "grades", "awards", "outcomes", "summary"):
        assert command("export_records", kind) == seen[kind], kind
    assert command("forecast") == seen["forecast"]
    for now, then in zip(
        upgraded.get("/api/v1/forecasts/").json()["results"], seen["api"], strict=True
    ):
        # The dump has times to the millisecond.
        assert now | {"made_at": now["made_at"][:23]} == then | {"made_at": then["made_at"][:23]}
    assert (
        seen["placement"].items()
        <= upgraded.get("/api/v1/reports/placement/?cohort=2026").json().items()
    )
    assert decrypt_text(student("DEMO2027000001").id_card) == "99010120050101123X"

    assert Listing.objects.count() == 150
    for model in TrainedModel.objects.all():
        assert model.headline == headline_of(model.evaluation) != model.evaluation
    assert Outcome.objects.get(source="admin").student.number == "DEMO2027000001"
    assert logged("Revealed ID numbers") == [("admin", "DEMO2027000001")]
    pages = ["/", "/week/", "/office/audit/", "/runs/", "/reports/", "/reports/expected/"]
    pages += [
        each.get_absolute_url() for each in (*TrainedModel.objects.all(), *Import.objects.all())
    ]
    assert {upgraded.get(page).status_code for page in pages} == {200}

    publishing_job(TrainedModel.objects.get(algorithm="ensemble")).run_here()
    undo(Import.objects.latest("pk"))
    undo(Import.objects.get(kind="grades"))
    assert exported("grades") == []
    assert student("DEMO2027000006").forecasts.get().withdrawn_at is None
