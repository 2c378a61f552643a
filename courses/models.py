from django.db import models
from django.db.models import Q
from django.utils.text import format_lazy
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from graduates.models.students import Major, Named, Student

HIGHEST_SCORE = 100
MOST_CREDITS = 120
MOST_HOURS = 10_000
FIRST_ATTEMPT = "1"
LATER_SITTINGS = {
    "resit": pgettext_lazy("sitting", "resit"),
    "retake": pgettext_lazy("sitting", "retake"),
    "deferred": pgettext_lazy("sitting", "deferred"),
}


class CourseType(models.TextChoices):
    PROFESSIONAL = "professional", _("Professional")
    BASIC = "basic", _("Public basic")
    PRACTICAL = "practical", _("Practical")


class CourseGroup(Named):
    class Meta(Named.Meta):
        verbose_name = _("course group")
        verbose_name_plural = _("course groups")


class Course(models.Model):
    code = models.CharField(_("code"), max_length=200, unique=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    type = models.CharField(_("type"), max_length=20, choices=CourseType, blank=True)
    group = models.ForeignKey(
        CourseGroup, models.PROTECT, "courses", verbose_name=_("group"), null=True, blank=True
    )
    credits = models.FloatField(
        _("credits"), null=True, blank=True, help_text=_("For grades that state none.")
    )

    students_path = "grades__course"

    class Meta:
        verbose_name = _("course")
        verbose_name_plural = _("courses")
        ordering = ["code"]
        constraints = [
            models.CheckConstraint(
                name="course_type", condition=Q(type__in=["", *CourseType.values])
            ),
            models.CheckConstraint(
                name="course_credits",
                condition=Q(credits__range=(0, MOST_CREDITS)),
                violation_error_message=format_lazy(
                    _("Credits run from 0 to {most_credits}."), most_credits=MOST_CREDITS
                ),
            ),
        ]

    def __str__(self) -> str:
        return self.name or self.code


class PlanRow(models.Model):
    """Part of a major's plan from one cohort on. See courses.plans."""

    major = models.ForeignKey(Major, models.CASCADE, "%(class)s_set", verbose_name=_("major"))
    # The year of graduation, or 0 for students who have none.
    cohort = models.PositiveSmallIntegerField(_("cohort"))

    class Meta:
        abstract = True


class PlannedCourse(PlanRow):
    course = models.ForeignKey(Course, models.CASCADE, "+", verbose_name=_("course"))
    group = models.ForeignKey(
        CourseGroup, models.CASCADE, "planned", null=True, verbose_name=_("course group")
    )

    class Meta:
        verbose_name = _("course in a major's plan")
        verbose_name_plural = _("courses in majors' plans")
        constraints = [
            models.UniqueConstraint(fields=["major", "cohort", "course"], name="one_group_a_course")
        ]

    def __str__(self) -> str:
        return f"{self.major}, {self.cohort}: {self.course}"


class GroupHours(PlanRow):
    group = models.ForeignKey(CourseGroup, models.CASCADE, "hours")
    hours = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["major", "cohort", "group"], name="one_sum_of_hours")
        ]

    def __str__(self) -> str:
        return f"{self.major}, {self.cohort}: {self.group}"


class Meaning(models.TextChoices):
    SCORED = "scored", _("Stands for a score")
    CREDIT = "credit", _("Passed, with no score")
    FAILED = "failed", _("Failed, with no score")
    MISSED = "missed", _("Missed the exam")
    DEFERRED = "deferred", _("No score yet")
    EXEMPT = "exempt", _("Exempt")


class GradeWord(models.Model):
    """A word or letter that registrars write in place of a score."""

    word = models.CharField(_("word"), max_length=40, unique=True)
    meaning = models.CharField(_("meaning"), max_length=20, choices=Meaning)
    score = models.FloatField(
        _("score"), null=True, blank=True, help_text=_("What it counts as in averages.")
    )

    class Meta:
        verbose_name = _("grade word")
        verbose_name_plural = _("grade words")
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                name="grade_word_score",
                condition=Q(
                    meaning__in=[Meaning.SCORED, Meaning.MISSED],
                    score__isnull=False,
                    score__range=(0, HIGHEST_SCORE),
                )
                | (Q(score=None) & ~Q(meaning=Meaning.SCORED)),
                violation_error_message=(
                    format_lazy(
                        _(
                            "A word that stands for a score needs one from 0 to {highest_score}. "
                            "Of the others, only a missed exam may have one."
                        ),
                        highest_score=HIGHEST_SCORE,
                    )
                ),
            )
        ]

    def __str__(self) -> str:
        return self.word


class Grade(models.Model):
    """One attempt at a course. The registrar's own score, where given, goes before the word's."""

    # The unique constraint's index serves look-ups by student.
    student = models.ForeignKey(
        Student, models.CASCADE, "grades", verbose_name=_("student"), db_index=False
    )
    course = models.ForeignKey(Course, models.PROTECT, "grades", verbose_name=_("course"))
    term = models.CharField(_("term"), max_length=60, blank=True)
    attempt = models.CharField(
        _("attempt"),
        max_length=20,
        default=FIRST_ATTEMPT,
        help_text=_("A number, resit, retake or deferred."),
    )
    score = models.FloatField(_("score"), null=True, blank=True)
    word = models.ForeignKey(
        GradeWord, models.PROTECT, verbose_name=_("word"), null=True, blank=True, db_index=False
    )
    credits = models.FloatField(_("credits"), null=True, blank=True)
    teacher = models.CharField(_("teacher"), max_length=200, blank=True)

    students_path = "grades"

    class Meta:
        verbose_name = _("grade")
        verbose_name_plural = _("grades")
        constraints = [
            models.UniqueConstraint(
                fields=["student", "course", "term", "attempt"], name="one_grade_an_attempt"
            ),
            models.CheckConstraint(
                name="grade_score",
                condition=Q(score__range=(0, HIGHEST_SCORE)),
                violation_error_message=format_lazy(
                    _("A score runs from 0 to {highest_score}."), highest_score=HIGHEST_SCORE
                ),
            ),
            models.CheckConstraint(
                name="grade_credits",
                condition=Q(credits__range=(0, MOST_CREDITS)),
                violation_error_message=format_lazy(
                    _("Credits run from 0 to {most_credits}."), most_credits=MOST_CREDITS
                ),
            ),
        ]

    def __str__(self) -> str:
        return ", ".join(filter(None, [str(self.course), self.term, str(self.student)]))

    @property
    def attempt_label(self) -> str:
        if self.attempt.isdigit():
            return gettext("attempt %(attempt)s") % {"attempt": self.attempt}
        sitting, space, repeat = self.attempt.partition(" ")
        return f"{LATER_SITTINGS.get(sitting, sitting)}{space}{repeat}"


def written_score(score: float | None, word: str | None) -> float | str | None:
    """A grade as one cell, in a form that imports again."""
    if score is None or word is None:
        return word or score
    return f"{score:g} ({word})"
