from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.runs.models import OwnedQuerySet, Run

COUNTS = ("new", "changed", "unchanged", "bad")


class ImportState(models.TextChoices):
    UPLOADED = "uploaded", _("Not checked")
    PREVIEWED = "previewed", _("Ready to apply")
    REFUSED = "refused", _("Refused")
    APPLIED = "applied", _("Applied")
    UNDONE = "undone", _("Undone")


class Import(models.Model):
    """One file: who brought it and when, what was decided about it, and what came of it."""

    kind = models.CharField(max_length=30)
    file_name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    options = models.JSONField(default=dict)
    state = models.CharField(max_length=20, choices=ImportState, default=ImportState.UPLOADED)
    # The counts are apart from the report, so that lists need not load it.
    counts = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    applied_at = models.DateTimeField(null=True, blank=True)
    undone_at = models.DateTimeField(null=True, blank=True)

    objects = OwnedQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="import_state", condition=models.Q(state__in=ImportState.values)
            )
        ]

    def __str__(self) -> str:
        return f"{self.file_name} ({self.kind})"

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @property
    def kind_name(self) -> str:
        return Phrase(self.kind)

    @property
    def audit_name(self) -> str:
        # A file's name may be a student's, which has no place in the audit log.
        return Phrase("Import %(number)s, of %(kind)s", number=self.pk, kind=self.kind_name)

    def stored_file(self) -> "ImportFile":
        """Its content is loaded only when it is used."""
        if file := ImportFile.objects.defer("content").filter(source=self).first():
            return file
        raise RefusalError(
            Phrase(
                "The file is no longer kept: its time was up, its key was lost, or a student in it "
                "was erased."
            )
        )

    @property
    def is_pending(self) -> bool:
        return self.state not in {ImportState.APPLIED, ImportState.UNDONE}

    @property
    def is_busy(self) -> bool:
        return self.run is not None and self.run.is_active


class ImportFile(models.Model):
    """The upload, encrypted: it may hold ID numbers."""

    source = models.OneToOneField(Import, models.CASCADE, primary_key=True, related_name="file")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"File of import {self.pk}"


class BadRows(models.Model):
    """The rows to correct, encrypted like the file that they came from."""

    source = models.OneToOneField(Import, models.CASCADE, primary_key=True, related_name="bad_rows")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Bad rows of import {self.pk}"


class ImportStep(models.Model):
    """A packed `history.Step`. An import's steps are in the order of their IDs."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="steps")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Step of import {self.source_id}"


class Layout(models.Model):
    """The mapping that someone chose for files with a certain set of headers."""

    kind = models.CharField(_("kind"), max_length=30)
    signature = models.CharField(_("signature"), max_length=64)
    mapping = models.JSONField(_("mapping"))

    class Meta:
        verbose_name = _("remembered column mapping")
        verbose_name_plural = _("remembered column mappings")
        constraints = [models.UniqueConstraint(fields=["kind", "signature"], name="one_layout")]

    def __str__(self) -> str:
        return gettext("A layout of %(kind)s files") % {"kind": gettext(self.kind)}
