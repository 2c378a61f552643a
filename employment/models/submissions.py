from django.db import models
from django.utils.translation import gettext_lazy as _

from employment.models.outcomes import Reported
from graduates.models import Student


class SubmissionState(models.TextChoices):
    SUBMITTED = "submitted", _("Waiting for approval")
    APPROVED = "approved", _("Approved")
    RETURNED = "returned", _("Returned")
    REPLACED = "replaced", _("Replaced by a later one")


class Submission(Reported):
    """An outcome that someone typed. It counts for nothing until approval makes an Outcome."""

    student = models.ForeignKey(Student, models.CASCADE, "submissions", verbose_name=_("student"))
    # Text, so that a returned submission leaves no employer behind.
    employer = models.CharField(_("employer"), max_length=200, blank=True)
    industry = models.CharField(_("industry"), max_length=200, blank=True)
    says_placed = models.BooleanField(_("says placed"), default=False, editable=False)

    state = models.CharField(
        _("state"), max_length=20, choices=SubmissionState, default=SubmissionState.SUBMITTED
    )
    submitted_by = models.CharField(_("submitted by"), max_length=150)
    submitted_at = models.DateTimeField(_("submitted at"), auto_now_add=True)
    reviewed_by = models.CharField(_("reviewed by"), max_length=150, blank=True)
    reviewed_at = models.DateTimeField(_("reviewed at"), null=True)
    reason = models.TextField(_("reason for returning it"), blank=True, max_length=2_000)

    class Meta:
        verbose_name = _("submitted outcome")
        verbose_name_plural = _("submitted outcomes")
        indexes = [models.Index(fields=["state"])]
        constraints = [
            models.UniqueConstraint(
                fields=["student"], condition=models.Q(state="submitted"), name="one_waiting"
            )
        ]

    def __str__(self) -> str:
        return f"{self.student}, {self.reported_on}"
