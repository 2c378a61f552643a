"""Filling an empty installation from a backup of this release or of any earlier one."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, ProgrammingError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from django.utils import timezone
from django.utils.translation import gettext_noop

from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.backups.archive import (
    NEWER,
    DamagedError,
    Manifest,
    StoredTable,
    opened,
    part_name,
    read_member,
    secret_fingerprint,
)
from gradcast.backups.rows import insert_part, stored_fields
from gradcast.backups.schema import (
    PASSING_APPS,
    Migration,
    applied_migrations,
    models_after,
    unknown_among,
)
from gradcast.change_clock import note_students_left
from gradcast.database import writing_records
from gradcast.encryption import fingerprint_of, is_present_key
from gradcast.errors import RefusalError
from gradcast.importing.models import Import
from gradcast.installation import default_models, make_ready, migrating
from gradcast.key_change import change_key
from gradcast.runs.execution import Listener
from gradcast.runs.models import Run, RunState
from gradcast.sequences import continue_after

_BUILT_UNASKED = {"postings.JobIndex", "postings.IndexPart"}
_OTHER_KEY = """\
This backup was made with another encryption key than this installation has. Nothing was changed.
  To go on with the backup's key: make it GRADCAST_ENCRYPTION_KEY, or the data folder's \
encryption.key.
  To go on with this installation's key: name a file with the backup's key in --old-key-file.
  If the backup's key is lost: --old-key-lost restores all but what that key protected."""
_OTHER_SECRET = (
    "This installation has another secret key, so the links that students were sent, and links "
    "to set a password, no longer open. To keep them, make the earlier secret key "
    "GRADCAST_SECRET_KEY, or the data folder's secret.key."
)


def restore(
    file: Path, say: Listener, *, old_key: str | None = None, key_is_lost: bool = False
) -> Manifest:
    with opened(file) as (archive, manifest):
        if unknown := unknown_among(manifest.migrations):
            raise RefusalError(f"{NEWER} This release lacks {unknown[0]}.")
        is_other_key = _is_other_key(manifest, old_key, key_is_lost)
        make_ready()
        # SQLite can change tables inside a transaction only if its checks were off before it.
        with migrating(), connection.constraint_checks_disabled(), transaction.atomic():
            _check_is_empty()
            say(f"Restoring {manifest.rows:,} rows, as of {manifest.made_at}")
            if manifest.migrations != applied_migrations():
                _make_tables_of(manifest.migrations)
            _load(archive, manifest)
    ContentType.objects.clear_cache()
    make_ready()
    with writing_records():
        # Whoever was executing these is not here. The sweep starts them again.
        Run.objects.filter(state=RunState.RUNNING).update(lease_until=timezone.now())
        # API clients may have seen changes that the backup does not hold.
        note_students_left()
        audit(None, gettext_noop("Restored a backup"), manifest.made_at)
    if is_other_key:
        say(change_key(old_key))
    if manifest.secret_fingerprint != secret_fingerprint():
        say(_OTHER_SECRET)
    return manifest


def _is_other_key(manifest: Manifest, old_key: str | None, key_is_lost: bool) -> bool:
    if is_present_key(manifest.key_fingerprint):
        return False
    if old_key is None and not key_is_lost:
        raise RefusalError(_OTHER_KEY)
    if old_key is not None and fingerprint_of(old_key) != manifest.key_fingerprint:
        raise RefusalError("That is not the key that this backup was made with.")
    return True


def _check_is_empty() -> None:
    if connection.vendor == "postgresql":
        tables = ", ".join(map(connection.ops.quote_name, _tables()))
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {tables}")
    used = [
        str(model._meta.verbose_name_plural)
        for model in _models_that_users_fill()
        if model._base_manager.exists()
    ]
    if used:
        raise RefusalError(
            f"This installation has data of its own ({', '.join(used[:3])}), and a backup is "
            "restored only into an empty one. Point GRADCAST_HOME at a new folder, or "
            "DATABASE_URL at a new database."
        )


def _models_that_users_fill() -> Iterator[type[Model]]:
    """Migrating, and a scheduler that stands idle, put no row into these."""
    # The rest of the foundation, and of Django, hangs on these two or is bookkeeping.
    yield from (Account, Import)
    for app in apps.get_app_configs():
        if app.label not in {"gradcast", "auth", "contenttypes", *PASSING_APPS}:
            given = default_models(app)
            for model in app.get_models():
                if model not in given and model._meta.label not in _BUILT_UNASKED:
                    yield model


def _tables() -> list[str]:
    return connection.introspection.django_table_names(only_existing=True, include_views=False)


def _make_tables_of(migrations: list[Migration]) -> None:
    """From nothing, so that no migration ever has to be reversible."""
    with connection.schema_editor() as editor:
        for table in _tables():
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    MigrationRecorder(connection).flush()
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    # Given as targets, a migration that another has needed would be taken for one to go back to.
    in_order = executor.migration_plan(graph.leaf_nodes(), clean_start=True)
    plan = [step for step in in_order if (step[0].app_label, step[0].name) in migrations]
    try:
        executor.migrate(graph.leaf_nodes(), plan)
    except (LookupError, ValueError):
        raise DamagedError("its migrations do not follow from each other") from None


def _load(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    models = models_after(manifest.migrations)
    expected = {table: set(stored_fields(model)) for table, model in models.items()}
    held = {table: set(stored.columns) for table, stored in manifest.tables.items()}
    if not held or held != expected:
        raise DamagedError("its tables are not those of its migrations")
    with connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), _tables()):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # Migrating makes some immediate.
        for table, model in models.items():
            _load_table(archive, model, manifest.tables[table])
        try:
            connection.check_constraints()
        except IntegrityError:
            raise DamagedError("a row refers to one that is missing") from None
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
    continue_after({table: stored.highest_id for table, stored in manifest.tables.items()})


def _load_table(archive: zipfile.ZipFile, model: type[Model], stored: StoredTable) -> None:
    table = model._meta.db_table
    for number in range(stored.parts):
        rows = read_member(archive, part_name(table, number))
        try:
            insert_part(model, stored.columns, rows)
        except (DataError, IntegrityError) as error:
            # SQLite keeps what PostgreSQL will not, such as a text that is too long.
            raise RefusalError(
                f"This database does not take a row of {table}. Nothing was changed. {error}"
            ) from None
        except (OverflowError, ProgrammingError, TypeError, ValueError, ValidationError):
            raise DamagedError(f"{table} has a row that cannot be read") from None
    if model._base_manager.count() != stored.rows:
        raise DamagedError(f"{table} should have {stored.rows:,} rows")
