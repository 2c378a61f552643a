"""Facts about this installation as a whole, and readying a new one."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import AppConfig, apps
from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from gradcast.database import MIGRATION_LOCK, session_lock
from gradcast.sequences import continue_after, highest_ids


class Installation(models.Model):
    synthetic = models.BooleanField(default=False)
    key_fingerprint = models.CharField(max_length=64, blank=True)
    # Set by a migration after which summaries must be made again, and cleared once they are.
    summaries_are_stale = models.BooleanField(default=False)
    daily_jobs_on = models.DateField(null=True)
    # See gradcast.change_clock.
    changed_at = models.DateTimeField(null=True)
    students_left_at = models.DateTimeField(null=True)
    reach_changed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.CheckConstraint(name="one_installation", condition=models.Q(id=1))]

    def __str__(self) -> str:
        return "Installation"


def this_installation() -> Installation:
    return Installation.objects.get_or_create(id=1)[0]


def is_synthetic() -> bool:
    return Installation.objects.filter(synthetic=True).exists()


def template_context(request: HttpRequest) -> dict[str, object]:
    return {"synthetic": SimpleLazyObject(is_synthetic)}


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


@contextmanager
def migrating() -> Iterator[None]:
    """Keep every other process, here or on another machine, from changing the tables."""
    with (settings.HOME / "ready.lock").open("w") as lock_file:
        locks.lock(lock_file, locks.LOCK_EX)
        with session_lock(MIGRATION_LOCK):
            yield


def make_ready() -> None:
    """Create or upgrade the database. Safe when several processes start at once."""
    with migrating():
        if not is_migrated() or Installation.objects.filter(summaries_are_stale=True).exists():
            _prepare_sqlite_file()
            # SQLite alters a table by copying it, and so forgets the IDs of its last deleted rows.
            highest = highest_ids(connection.introspection.table_names())
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
            continue_after(highest)


def _prepare_sqlite_file() -> None:
    if connection.vendor == "sqlite":
        Path(connection.settings_dict["NAME"]).chmod(0o600)
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA journal_mode=WAL")


def _fixture_of(app_config: AppConfig) -> Path:
    return Path(settings.RESOURCES / "fixtures" / f"{app_config.label}.json")


def default_models(app_config: AppConfig) -> set[type[models.Model]]:
    """Those that have rows in a new installation."""
    fixture = _fixture_of(app_config)
    rows = json.loads(fixture.read_bytes()) if fixture.exists() else []
    return {apps.get_model(row["model"]) for row in rows}


def load_defaults(app_config: AppConfig, **_: object) -> None:
    """Give an app its editable defaults from fixtures/, once: edited rules are never reset."""
    filled = default_models(app_config)
    if filled and not any(model._default_manager.exists() for model in filled):
        # Outside a transaction, loaddata would close the connection and so drop its lock.
        with transaction.atomic():
            call_command("loaddata", _fixture_of(app_config), verbosity=0)
