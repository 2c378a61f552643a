"""Making a backup while the installation is in use."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.db import connection, transaction
from django.utils import timezone

from gradcast.backups.archive import (
    Manifest,
    StoredTable,
    opened,
    part_name,
    secret_fingerprint,
    write_manifest,
)
from gradcast.backups.rows import parts_of, stored_fields
from gradcast.backups.schema import applied_migrations, models_after, unknown_among
from gradcast.errors import RefusalError
from gradcast.installation import Installation
from gradcast.sequences import highest_ids


def back_up(file: Path) -> Manifest:
    """The database as it is, even if this release has not upgraded it yet."""
    try:
        _check_replaceable(file)
        with (
            _put_in_place_when_whole(file) as draft,
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            _snapshot(),
        ):
            return _write(archive)
    except OSError as error:
        raise RefusalError(f"Cannot write {file}: {error.strerror}.") from None


def _check_replaceable(file: Path) -> None:
    """A slip of the hand must not cost the database or a key."""
    if file.is_file():
        try:
            with opened(file):
                return
        except RefusalError:
            pass
    if file.exists():
        raise RefusalError(f"{file} exists and is not a backup, so it is not replaced.")


@contextmanager
def _put_in_place_when_whole(file: Path) -> Iterator[IO[bytes]]:
    # Only its owner can read a file that mkstemp makes.
    descriptor, name = tempfile.mkstemp(prefix=".gradcast-", suffix=".part", dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as draft:
            yield draft
            draft.flush()
            os.fsync(descriptor)
        Path(name).replace(file)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every table as of one moment, without making any writer wait."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")  # `atomic` would take the lock for writing.
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write(archive: zipfile.ZipFile) -> Manifest:
    made_at, migrations = timezone.now(), applied_migrations()
    if unknown := unknown_among(migrations):
        raise RefusalError(
            f"A newer release of Gradcast has upgraded this database ({unknown[0]}). "
            "Make the backup with that release."
        )
    models = models_after(migrations)
    installation: Any = models.get(Installation._meta.db_table)
    if installation is None:
        raise RefusalError(
            "There is no installation here to back up. Check GRADCAST_HOME and DATABASE_URL."
        )
    highest, tables = highest_ids(list(models)), {}
    for table, model in models.items():
        counts: list[int] = []
        for count, text in parts_of(model):
            archive.writestr(part_name(table, len(counts)), text)
            counts.append(count)
        columns = list(stored_fields(model))
        tables[table] = StoredTable(columns, sum(counts), len(counts), highest.get(table, 0))
    fingerprint = installation.objects.values_list("key_fingerprint", flat=True).first()
    manifest = Manifest(
        made_at.isoformat(timespec="seconds"),
        migrations,
        fingerprint or "",
        secret_fingerprint(),
        tables,
    )
    write_manifest(archive, manifest)
    return manifest
