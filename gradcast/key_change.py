"""Bringing everything that is encrypted from an earlier key to the present one."""

import base64
from collections import Counter
from typing import Any

from django.conf import settings
from django.db import connection
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext_noop

from gradcast.audit import audit
from gradcast.database import writing_records
from gradcast.encryption import fingerprint_of, is_present_key, reseal
from gradcast.errors import RefusalError
from gradcast.importing.models import BadRows, ImportFile
from gradcast.installation import Installation, this_installation
from gradcast.runs.models import Run, RunState

# Sent inside the transaction with the `change`, for apps that encrypt something of their own.
key_changing = Signal()


class KeyChange:
    """Without the old key, what it encrypted is given up."""

    def __init__(self, old_key: str | None) -> None:
        self.old_key = old_key
        self.counts: Counter[str] = Counter()
        self.unreadable = 0

    def convert_text(self, stored: str) -> str:
        if self.old_key is None or not stored:
            return ""
        return base64.b64encode(self._resealed(base64.b64decode(stored), self.old_key)).decode()

    def convert_files(self, model: Any) -> None:
        """For a model whose `content` is encrypted. One file at a time is in memory."""
        files = list(model.objects.values_list("pk", flat=True))
        self.counts["stored files"] += len(files)
        for pk in files:
            file = model.objects.filter(pk=pk)
            if self.old_key is None:
                file.delete()
            else:
                file.update(content=self._resealed(file.get().content, self.old_key))

    def _resealed(self, data: bytes, old_key: str) -> bytes:
        resealed = reseal(data, old_key)
        # One damaged value must not keep all the others under a key that has leaked.
        self.unreadable += resealed is None
        return resealed or data


def change_key(old_key: str | None) -> str:
    """All of it or none. Says what was done."""
    with writing_records():
        _check(old_key)
        change = KeyChange(old_key)
        change.convert_files(ImportFile)
        change.convert_files(BadRows)
        key_changing.send(KeyChange, change=change)
        Installation.objects.update(key_fingerprint=fingerprint_of(settings.ENCRYPTION_KEY))
        audit(
            None,
            gettext_noop("Gave up a lost encryption key")
            if old_key is None
            else gettext_noop("Changed the encryption key"),
        )
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            # Until then, the database's own file still has the pages of the old key.
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    counts = ", ".join(f"{what}: {count:,}" for what, count in change.counts.items())
    said = f"{'Given up' if old_key is None else 'Now under the new key'}: {counts}."
    if change.unreadable:
        said += f" Left as they were, since the old key did not open them: {change.unreadable:,}."
    return said


def _check(old_key: str | None) -> None:
    fingerprint = this_installation().key_fingerprint
    if is_present_key(fingerprint):
        raise RefusalError(
            "Nothing here is encrypted with another key than the present one. To change it, first "
            "make the new key GRADCAST_ENCRYPTION_KEY, or the data folder's encryption.key."
        )
    if old_key is not None and fingerprint_of(old_key) != fingerprint:
        raise RefusalError("That is not the key that this database is encrypted with.")
    # An import that has read its file would go on to store ID numbers under the old key.
    if Run.objects.filter(state=RunState.RUNNING, lease_until__gt=timezone.now()).exists():
        raise RefusalError(
            "A run is under way. Stop the server and the workers, and try again in a minute."
        )
