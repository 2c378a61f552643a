import hashlib
from datetime import date, timedelta
from typing import Self

from django.core.validators import URLValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from employment.models import Employer
from gradcast.spelling import fold
from postings.models.sources import CareerPage

LONGEST_TITLE, LONGEST_DESCRIPTION, LONGEST_URL = 300, 30_000, 2_000
# Postings of one employer that agree in these are the same, whenever they close.
CONTENT = ["title", "description", "category", "city", "salary", "education", "url"]
# When a career page has not shown a posting for so long, nobody knows that it is still open.
_LONGEST_UNSEEN = timedelta(days=21)
check_web_address = URLValidator(["http", "https"])


def digest_of(*content: str | None) -> str:
    """Of the values of CONTENT, whatever their case and spacing."""
    text = "\0".join(fold(each or "") for each in content)
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


class PostingState(models.TextChoices):
    OPEN = "open", pgettext_lazy("posting", "Open")
    CLOSED = "closed", _("Closed by the office")
    GONE = "gone", _("No longer on its career page")


def _is_open() -> Q:
    today = timezone.localdate()
    in_time = Q(closes_on=None) | Q(closes_on__gte=today)
    seen = Q(seen_on=None) | Q(seen_on__gte=today - _LONGEST_UNSEEN)
    return Q(state=PostingState.OPEN) & in_time & seen


class PostingQuerySet(models.QuerySet["Posting"]):
    def open(self) -> Self:
        return self.filter(_is_open())

    def closed(self) -> Self:
        return self.exclude(_is_open())

    def to_show(self) -> Self:
        """With the employer, and `is_open`."""
        is_open = models.ExpressionWrapper(_is_open(), models.BooleanField())
        return self.select_related("employer").annotate(is_open=is_open)


class Posting(models.Model):
    """As it was stated. What its text adds is read when it is shown: see postings.facts."""

    title = models.CharField(_("job title"), max_length=LONGEST_TITLE)
    employer = models.ForeignKey(
        Employer, models.PROTECT, "postings", verbose_name=_("employer"), null=True, blank=True
    )
    description = models.TextField(_("description"), blank=True, max_length=LONGEST_DESCRIPTION)
    category = models.CharField(_("category"), max_length=200, blank=True)
    city = models.CharField(_("city"), max_length=200, blank=True)
    salary = models.CharField(_("salary"), max_length=200, blank=True)
    education = models.CharField(_("education"), max_length=200, blank=True)
    url = models.CharField(
        _("web address"), max_length=LONGEST_URL, blank=True, validators=[check_web_address]
    )
    closes_on = models.DateField(_("closing date"), null=True, blank=True)

    digest = models.CharField(max_length=32, editable=False)
    state = models.CharField(
        _("state"), max_length=10, choices=PostingState, default=PostingState.OPEN, editable=False
    )
    added_on = models.DateField(_("added on"), default=timezone.localdate, editable=False)
    career_page = models.ForeignKey(
        CareerPage, models.SET_NULL, "postings", null=True, editable=False
    )
    # Only for one that was collected.
    seen_on = models.DateField(null=True, editable=False)

    objects = PostingQuerySet.as_manager()
    is_open: bool

    class Meta:
        verbose_name = _("job posting")
        verbose_name_plural = _("job postings")
        constraints = [
            models.CheckConstraint(name="posting_has_title", condition=~Q(title="")),
            models.UniqueConstraint(fields=["digest", "employer"], name="identical_postings_merge"),
            models.UniqueConstraint(
                fields=["digest"], condition=Q(employer=None), name="without_an_employer_too"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.title}, {self.employer}" if self.employer_id else self.title

    def get_absolute_url(self) -> str:
        return reverse("posting", args=[self.pk])

    def fresh_digest(self) -> str:
        return digest_of(*(getattr(self, name) for name in CONTENT))

    def make_way(self, employer: Employer) -> None:
        """Its employer is being merged into one with the same posting. The longer open stays."""
        both = Posting.objects.to_show().filter(Q(pk=self.pk) | Q(employer=employer))
        spare, kept = sorted(
            both.filter(digest=self.digest),
            key=lambda each: (each.is_open, each.closes_on or date.max, each.pk != self.pk),
        )
        spare.marks.exclude(student__in=kept.marks.values("student")).update(posting=kept)
        spare.delete()
        Posting.objects.filter(pk=kept.pk).update(employer=employer)


class Keyword(models.Model):
    """A skill or a city to look for in postings."""

    class Kind(models.TextChoices):
        SKILL = "skill", _("Skill")
        CITY = "city", _("City")

    kind = models.CharField(_("kind"), max_length=10, choices=Kind, default=Kind.SKILL)
    name = models.CharField(_("name"), max_length=100, unique=True)
    aliases = models.TextField(
        _("aliases"), blank=True, help_text=_("Other words for it, separated by commas.")
    )
    keeps_case = models.BooleanField(
        _("only with these capitals"),
        default=False,
        help_text=_("For a name that is also an ordinary word, such as Excel."),
    )

    class Meta:
        ordering = ["kind", "name"]
        verbose_name = _("skill or city")
        verbose_name_plural = _("skills and cities")

    def __str__(self) -> str:
        return self.name
