"""Students' own links, and the surveys that send them."""

from typing import Self

from django.conf import settings
from django.core import signing
from django.core.validators import MaxValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from gradcast.runs.models import OwnedQuerySet
from graduates.models import Student


def link_signer() -> signing.Signer:
    return signing.Signer(salt="student-link", sep=".")


class Link(models.Model):
    """The address is the key and its signature, so the database alone cannot give it away."""

    student = models.OneToOneField(Student, models.CASCADE, primary_key=True)
    key = models.CharField(max_length=32, unique=True)
    expires_on = models.DateField()
    is_revoked = models.BooleanField(default=False)
    opened_at = models.DateTimeField(null=True)

    # It is a credential. That of a merged duplicate ends with the duplicate.
    is_derived, is_personal_data = True, False

    def __str__(self) -> str:
        return str(self.student)

    def get_absolute_url(self) -> str:
        return reverse("own-jobs", args=[self.token])

    @property
    def token(self) -> str:
        return link_signer().sign(self.key)


class Survey(models.Model):
    name = models.CharField(_("name"), max_length=100)
    ends_on = models.DateField(_("last day"))
    by_email = models.BooleanField(_("send the links by email"), default=False)
    reminders = models.PositiveSmallIntegerField(
        _("reminders"),
        default=2,
        validators=[MaxValueValidator(5)],
        help_text=_("A week apart, to those who have not answered."),
    )
    # The worker that sends a reminder has no request to learn these from.
    site_url = models.CharField(max_length=500)
    language = models.CharField(
        _("language of the email"), max_length=10, choices=settings.LANGUAGES
    )
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = OwnedQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("survey", args=[self.pk])

    @property
    def site(self) -> str:
        """Where its links begin. The setting may have been corrected since it was started."""
        return str(settings.SITE_URL or self.site_url)

    @property
    def has_ended(self) -> bool:
        return self.ends_on < timezone.localdate()


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def running(self) -> Self:
        return self.filter(survey__ends_on__gte=timezone.localdate())


class Invitation(models.Model):
    survey = models.ForeignKey(
        Survey, models.CASCADE, "invitations", verbose_name=_("survey"), db_index=False
    )
    student = models.ForeignKey(Student, models.CASCADE, "invitations")
    mails = models.PositiveSmallIntegerField(_("emails sent"), default=0)
    mailed_on = models.DateField(_("last email"), null=True)
    is_refused = models.BooleanField(_("address refused"), default=False)
    opened_on = models.DateField(_("opened on"), null=True)
    answered_on = models.DateField(_("answered on"), null=True)

    objects = InvitationQuerySet.as_manager()

    class Meta:
        verbose_name = _("invitation to a survey")
        verbose_name_plural = _("invitations to surveys")
        constraints = [models.UniqueConstraint(fields=["survey", "student"], name="one_invitation")]

    def __str__(self) -> str:
        return f"{self.survey}: {self.student}"
