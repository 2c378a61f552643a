from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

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
    def digest_of(number: str) -> str:
        secret = settings.ENCRYPTION_KEY
        return salted_hmac("erasure", number.casefold(), secret, algorithm="sha256").hexdigest()
