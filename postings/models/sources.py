from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.phrase_fields import PhraseField

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


def check_selector(selector: str) -> None:
    import soupsieve

    try:
        soupsieve.compile(selector)
    except (soupsieve.SelectorSyntaxError, NotImplementedError, ValueError):
        raise ValidationError(gettext("This is not a CSS selector.")) from None


def _selector(
    label: "StrOrPromise", help_text: "StrOrPromise" = ""
) -> "models.CharField[str, str]":
    return models.CharField(
        label,
        max_length=300,
        blank=True,
        help_text=help_text,
        validators=[check_selector],
    )


class CareerPage(models.Model):
    """A page from which postings are collected, with CSS selectors for where it needs them."""

    class Schedule(models.IntegerChoices):
        BY_HAND = 0, _("Only when asked")
        DAILY = 1, _("Every day")
        WEEKLY = 7, _("Every week")

    url = models.CharField(
        _("web address"), max_length=2_000, validators=[URLValidator(["http", "https"])]
    )
    employer = models.CharField(
        _("employer"),
        max_length=200,
        blank=True,
        help_text=_("For postings that name none."),
    )
    every_days = models.PositiveSmallIntegerField(
        _("when to collect"), choices=Schedule, default=Schedule.DAILY
    )
    item_selector = _selector(
        _("each posting"), _("Such as li.job. The selectors below look inside it.")
    )
    title_selector = _selector(_("job title"))
    link_selector = _selector(_("link"), _("If empty, the first link."))
    employer_selector = _selector(_("employer"))
    city_selector = _selector(_("city"))
    salary_selector = _selector(_("salary"))
    closes_on_selector = _selector(_("closing date"))
    description_selector = _selector(_("description"))
    next_selector = _selector(_("link to the next page"))
    follows_links = models.BooleanField(
        _("read each posting's own page too"),
        default=False,
        help_text=_("The selectors then look there for what the list leaves out."),
    )

    # Of the last attempt, whether it failed or not.
    tried_on = models.DateField(null=True, editable=False)
    has_failed = models.BooleanField(default=False, editable=False)
    outcome = PhraseField(blank=True, editable=False)
    # The first postings that the last preview found.
    preview = models.JSONField(null=True, editable=False)

    class Meta:
        ordering = ["url"]
        verbose_name = _("career page")
        verbose_name_plural = _("career pages")

    def __str__(self) -> str:
        return self.url

    def get_absolute_url(self) -> str:
        return reverse("career-page", args=[self.pk])

    @property
    def selectors(self) -> dict[str, str]:
        names = [each.name for each in self._meta.fields if each.name.endswith("_selector")]
        return {n.removesuffix("_selector"): getattr(self, n) for n in names if getattr(self, n)}
