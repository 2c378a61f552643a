from typing import Self, TypeVar

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q, Value
from django.db.models.functions import Concat, Lower
from django.urls import reverse
from django.utils import timezone
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from gradcast.accounts.models import COUNSELLING_ROLES, Account, Role
from gradcast.encryption import mask_stored
from gradcast.spelling import fold

FIRST_YEAR, LAST_YEAR = 1950, 2100
MOST_TERMS = 12
LONGEST_SEARCH = 200
Row = TypeVar("Row", bound=models.Model)


class Named(models.Model):
    """Something that records refer to by name."""

    name = models.CharField(_("name"), max_length=200, unique=True)

    class Meta:
        abstract = True
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Mergeable(Named):
    """Something that files spell in several ways. A merged duplicate leaves its name here."""

    aliases = models.TextField(
        _("other names"), blank=True, help_text=_("One to a line. Imports take them for this one.")
    )

    class Meta(Named.Meta):
        abstract = True

    @classmethod
    def names_by_alias(cls) -> dict[str, str]:
        """By folded alias. A record's own name is never another's alias."""
        rows = cls._default_manager.exclude(aliases="").values_list("name", "aliases")
        names = {fold(alias): name for name, aliases in rows for alias in aliases.splitlines()}
        for name in cls._default_manager.values_list("name", flat=True) if names else ():
            names.pop(fold(name), None)
        return names

    @classmethod
    def named(cls, names: set[str]) -> dict[str, Self]:
        """Each name's record, found as an import would find it, or else made."""
        if not (names := names - {""}):
            return {}
        records = cls._default_manager
        known = {fold(name): name for name in records.values_list("name", flat=True)}
        known |= cls.names_by_alias()
        return {
            name: records.get_or_create(name=known.setdefault(fold(name), name))[0]
            for name in sorted(names)
        }


class College(Named):
    # Those who are limited to this college, and perhaps others.
    accounts = models.ManyToManyField(
        settings.AUTH_USER_MODEL, "colleges", verbose_name=_("accounts"), editable=False
    )

    students_path = "college"

    class Meta(Named.Meta):
        verbose_name = _("college")
        verbose_name_plural = _("colleges")

    @classmethod
    def used_among(cls, ids: list[int]) -> list[int]:
        colleges = cls.objects.filter(pk__among=ids, accounts__isnull=False)
        return list(colleges.values_list("pk", flat=True))


class Major(Mergeable):
    students_path = "major"

    class Meta(Mergeable.Meta):
        verbose_name = _("major")
        verbose_name_plural = _("majors")


class CohortState(models.TextChoices):
    AUTOMATIC = "automatic", _("Closes at the end of its year")
    OPEN = "open", _("Open")
    CLOSED = "closed", _("Closed")


class CohortQuerySet(models.QuerySet["Cohort"]):
    def open(self) -> Self:
        still_its_year = Q(state=CohortState.AUTOMATIC, year__gte=timezone.localdate().year)
        return self.filter(Q(state=CohortState.OPEN) | still_its_year)

    def years(self) -> list[int]:
        return list(self.values_list("year", flat=True))

    def graduating(self) -> "Cohort | None":
        """The cohort that the office is working on: the next to graduate, or else the last."""
        peopled = self.filter(models.Exists(Student.objects.filter(cohort=models.OuterRef("pk"))))
        return peopled.open().order_by("year").first() or peopled.order_by("year").last()


class Cohort(models.Model):
    year = models.PositiveSmallIntegerField(_("graduation year"), primary_key=True)
    state = models.CharField(
        _("state"),
        max_length=20,
        choices=CohortState,
        default=CohortState.AUTOMATIC,
        help_text=_(
            "While it is open, “unplaced” is provisional. Models learn from closed cohorts."
        ),
    )

    objects = CohortQuerySet.as_manager()
    students_path = "cohort"

    class Meta:
        verbose_name = _("cohort")
        verbose_name_plural = _("cohorts")
        ordering = ["-year"]
        constraints = [
            models.CheckConstraint(
                name="cohort_year",
                condition=Q(year__range=(FIRST_YEAR, LAST_YEAR)),
                violation_error_message=format_lazy(
                    _("Give a year from {first_year} to {last_year}."),
                    first_year=FIRST_YEAR,
                    last_year=LAST_YEAR,
                ),
            ),
            models.CheckConstraint(name="cohort_state", condition=Q(state__in=CohortState.values)),
        ]

    def __str__(self) -> str:
        return str(self.year)


class Gender(models.TextChoices):
    FEMALE = "female", _("Female")
    MALE = "male", _("Male")
    OTHER = "other", _("Other")


class Standing(models.TextChoices):
    ENROLLED = "enrolled", _("Enrolled")
    DEFERRED = "deferred", _("Deferred")
    WITHDRAWN = "withdrawn", _("Withdrawn")
    GRADUATED = "graduated", _("Graduated")


COUNTED_STANDINGS = (Standing.ENROLLED, Standing.GRADUATED)


class Timeliness(models.TextChoices):
    ON_TIME = "on_time", _("On time")
    LATE = "late", _("Late")


class EncryptedNumberField(models.CharField):
    """Holds ciphertext. `shown` is the masked form, the only one that reports may use."""

    shown = staticmethod(mask_stored)


def reach_of(account: Account | None) -> Q:
    """The one rule of who reaches which students. None is the command line."""
    reach = Q()
    if account and account.role == Role.COUNSELLOR:
        reach &= Q(counsellor_id__in=account.caseload_ids)
    if account and account.limited_at:
        reach &= Q(college_id__in=account.college_ids)
    return reach


class StudentQuerySet(models.QuerySet["Student"]):
    def visible_to(self, account: Account | None) -> Self:
        return self.filter(reach_of(account))

    def with_number(self, number: str) -> Self:
        """The student who has this ID, or had it."""
        former = FormerNumber.objects.filter(number=number).values_list("student", flat=True)
        return self.filter(Q(number=number) | Q(pk__in=list(former)))

    def counted(self) -> Self:
        """Deferred and withdrawn students leave their cohort's rates, lists and forecasts."""
        return self.filter(standing__in=COUNTED_STANDINGS)

    def among(self, ids: list[int] | None) -> Self:
        return self if ids is None else self.filter(pk__among=ids)

    def search(self, text: str) -> Self:
        return self.filter(matching(text))


def matching(text: str) -> Q:
    """For rows with a student's key and `search_text`: parts of the name or ID, or a former ID."""
    text = text[:LONGEST_SEARCH]  # SQLite fails on a very long pattern.
    words = [Q(search_text__contains=Lower(Value(word))) for word in text.split()[:8]]
    if not words:
        return Q()
    former = FormerNumber.objects.filter(number__iexact=text.strip())
    return Q(*words) | Q(pk__in=list(former.values_list("student", flat=True)))


def of_visible_students(
    rows: "models.QuerySet[Row]", account: Account | None
) -> "models.QuerySet[Row]":
    """Those of some rows with a `student` that the account reaches."""
    if account is None or account.reaches_everyone:
        return rows  # The same, without a join.
    return rows.filter(student__in=Student.objects.visible_to(account))


class Student(models.Model):
    number = models.CharField(_("student ID"), max_length=64, unique=True)
    name = models.CharField(pgettext_lazy("of a person", "name"), max_length=200, blank=True)
    gender = models.CharField(_("gender"), max_length=10, choices=Gender, blank=True)
    major = models.ForeignKey(
        Major, models.PROTECT, "students", verbose_name=_("major"), null=True, blank=True
    )
    college = models.ForeignKey(
        College, models.PROTECT, "students", verbose_name=_("college"), null=True, blank=True
    )
    cohort = models.ForeignKey(
        Cohort, models.PROTECT, "students", verbose_name=_("cohort"), null=True, blank=True
    )
    id_card = EncryptedNumberField(_("ID number"), max_length=400, blank=True, editable=False)
    political_status = models.CharField(_("political status"), max_length=200, blank=True)
    origin = models.CharField(_("origin"), max_length=200, blank=True)
    class_cadre = models.BooleanField(_("class cadre"), null=True, blank=True)
    english_level = models.CharField(_("English level"), max_length=20, blank=True)
    email = models.EmailField(_("email"), blank=True)
    phone = models.CharField(_("phone"), max_length=64, blank=True)
    standing = models.CharField(
        _("standing"), max_length=20, choices=Standing, default=Standing.ENROLLED
    )
    counsellor = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        "caseload",
        verbose_name=_("counsellor"),
        null=True,
        blank=True,
        limit_choices_to=Q(role__in=COUNSELLING_ROLES),
    )
    opted_out = models.BooleanField(_("has opted out of forecasts"), default=False, editable=False)
    # Text by the name of an ExtraAttribute.
    extra = models.JSONField(_("extra"), default=dict, blank=True, editable=False)
    enrolled_on = models.DateField(_("enrolment date"), null=True, blank=True)
    born_on = models.DateField(_("birth date"), null=True, blank=True)
    programme_years = models.FloatField(
        _("programme length in years"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0.5), MaxValueValidator(10)],
    )
    graduated_on = models.DateField(_("graduation date"), null=True, blank=True)
    graduation_status = models.CharField(
        _("graduation status"),
        max_length=10,
        choices=Timeliness,
        blank=True,
        help_text=_("Leave empty to have it derived from the dates."),
    )
    # By the term's number, as text. For an office that has no grades.
    term_averages = models.JSONField(_("term averages"), default=dict, blank=True, editable=False)
    # Stored, because lowering the case of every name is most of the time of a search.
    search_text = models.GeneratedField(
        expression=Lower(Concat("name", Value(" "), "number")),
        output_field=models.TextField(),
        db_persist=True,
    )

    objects = StudentQuerySet.as_manager()
    # Each kind of record says how to get from a student to it. See graduates.changes.
    students_path = ""

    class Meta:
        verbose_name = _("student")
        verbose_name_plural = _("students")
        constraints = [
            models.CheckConstraint(name="student_has_id", condition=~Q(number="")),
            models.CheckConstraint(
                name="student_gender", condition=Q(gender__in=["", *Gender.values])
            ),
            models.CheckConstraint(
                name="student_standing", condition=Q(standing__in=Standing.values)
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.number})" if self.name else self.number

    def get_absolute_url(self) -> str:
        return reverse("student", args=[self.pk])

    @property
    def shown_name(self) -> str:
        return self.name or self.number

    @property
    def is_counted(self) -> bool:
        return self.standing in COUNTED_STANDINGS

    @property
    def masked_id_card(self) -> str:
        return mask_stored(self.id_card)


class FormerNumber(models.Model):
    """An ID that a student had, or that a merged duplicate had. It still finds the student."""

    student = models.ForeignKey(Student, models.CASCADE, "former_numbers")
    number = models.CharField(_("student ID"), max_length=64, unique=True)

    class Meta:
        verbose_name = _("former student ID")
        verbose_name_plural = _("former student IDs")

    def __str__(self) -> str:
        return self.number
