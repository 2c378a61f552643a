from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from graduates.models import Student

LONGEST_NOTE = 4_000


class Channel(models.TextChoices):
    MEETING = "meeting", _("Meeting")
    CALL = "call", _("Call")
    MESSAGE = "message", _("Message")
    EMAIL = "email", pgettext_lazy("kind of contact", "Email")
    NO_ANSWER = "no_answer", _("Tried, no answer")


class Contact(models.Model):
    student = models.ForeignKey(Student, models.CASCADE, "contacts")
    on = models.DateField(_("date"), default=timezone.localdate)
    channel = models.CharField(_("how"), max_length=20, choices=Channel, default=Channel.MEETING)
    note = models.TextField(_("note"), blank=True, max_length=LONGEST_NOTE)
    # A name, so that it outlives the account.
    author = models.CharField(_("by"), max_length=150)
    created_at = models.DateTimeField(_("time"), auto_now_add=True)

    class Meta:
        verbose_name = _("contact")
        verbose_name_plural = _("contacts")

    def __str__(self) -> str:
        return f"{self.get_channel_display()}, {self.on}"


class Judgement(models.TextChoices):
    HIGHER = "higher", _("Needs more help than the forecast says")
    LOWER = "lower", _("Needs less help than the forecast says")


class Case(models.Model):
    """Where the counselling of a student stands."""

    student = models.OneToOneField(Student, models.CASCADE, primary_key=True)
    # Of the latest contact that reached the student.
    last_contact_on = models.DateField(_("last contact"), null=True)
    next_step = models.CharField(_("next step"), max_length=200, blank=True)
    next_step_on = models.DateField(_("due on"), null=True, db_index=True)
    judgement = models.CharField(_("judgement"), max_length=10, choices=Judgement, blank=True)

    class Meta:
        verbose_name = _("case")
        verbose_name_plural = _("cases")

    def __str__(self) -> str:
        return str(self.student)

    def absorb(self, other: "Case") -> None:
        """Take in a merged duplicate's case: the later contact, and the earlier next step."""
        days = [each.last_contact_on for each in (self, other) if each.last_contact_on]
        self.last_contact_on = max(days, default=None)
        if other.next_step_on and other.next_step_on <= (self.next_step_on or other.next_step_on):
            self.next_step, self.next_step_on = other.next_step, other.next_step_on
        self.judgement = self.judgement or other.judgement
        self.save()
