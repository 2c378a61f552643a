import hashlib
import hmac
from collections.abc import Callable
from functools import reduce

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.encryption import decrypt_text
from gradcast.phrase_fields import PhraseField
from graduates.models.students import Student


class Event(models.Model):
    """Something that was done to a student's record, for their timeline."""

    student = models.ForeignKey(Student, models.CASCADE, "events")
    at = models.DateTimeField(_("time"), default=timezone.now)
    actor = models.CharField(_("by"), max_length=150, blank=True)
    what = PhraseField(_("what"))
    # Someone's own words, which only those who counsel may read.
    note = models.TextField(_("note"), blank=True)

    class Meta:
        verbose_name = _("event")
        verbose_name_plural = _("events")

    def __str__(self) -> str:
        return self.what

    def in_words(self) -> dict[str, list[str]]:
        """For the student's own copy of their data: the records that a merge set aside."""
        records = getattr(self.what, "values", {}).get("set_aside")
        return {gettext("records set aside"): records} if records else {}


class Erasure(models.Model):
    """All that is left of an erased student: a keyed hash by which imports pass over their ID."""

    digest = models.CharField(_("digest"), max_length=64, unique=True, editable=False)
    at = models.DateTimeField(_("time"), auto_now_add=True)

    class Meta:
        verbose_name = _("erased student ID")
        verbose_name_plural = _("erased student IDs")

    def __str__(self) -> str:
        return f"{self.digest[:8]}…"

    @staticmethod
    def digester() -> Callable[[str], str]:
        """What makes an ID's digest.

        A digest cannot be made again without the ID, so a change of key hashes it once more. An ID
        therefore goes through each key that there has been, the present one last.
        """
        retired = RetiredKey.objects.order_by("pk").values_list("sealed", flat=True)
        keys = [*map(decrypt_text, retired), hashing_key(settings.ENCRYPTION_KEY)]
        return lambda number: reduce(keyed_hash, keys, number.casefold())

    @staticmethod
    def digest_of(number: str) -> str:
        return Erasure.digester()(number)


class RetiredKey(models.Model):
    """The `hashing_key` of an earlier encryption key, encrypted with the present one."""

    sealed = models.TextField()

    def __str__(self) -> str:
        return f"Retired key {self.pk}"


def hashing_key(secret: str) -> str:
    """It neither decrypts anything nor gives the secret away."""
    return hashlib.sha256(f"erasure{secret}".encode()).hexdigest()


def keyed_hash(text: str, key: str) -> str:
    return hmac.digest(bytes.fromhex(key), text.encode(), "sha256").hex()
