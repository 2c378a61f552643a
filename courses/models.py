from django.db import models
from django.db.models import Q

from graduates.models.students import Named, Student

HIGHEST_SCORE = 100
MOST_CREDITS = 120
FIRST_ATTEMPT = "1"


class CourseType(models.TextChoices):
    PROFESSIONAL = "professional", "Professional"
    BASIC = "basic", "Public basic"
    PRACTICAL = "practical", "Practical"


class CourseGroup(Named):
    pass


class Course(models.Model):
    code = models.CharField(max_length=200, unique=True)
    name = models.CharField(max_length=200, blank=True)
    type = models.CharField(max_length=20, choices=CourseType, blank=True)
    group = models.ForeignKey(CourseGroup, models.PROTECT, "courses", null=True, blank=True)
    credits = models.FloatField(null=True, blank=True, help_text="For grades that state none.")

    students_path = "grades__course"

    class Meta:
        ordering = ["code"]
        constraints = [
            models.CheckConstraint(
                name="course_type", condition=Q(type__in=["", *CourseType.values])
            ),
            models.CheckConstraint(
                name="course_credits",
                condition=Q(credits__range=(0, MOST_CREDITS)),
                violation_error_message=f"Credits run from 0 to {MOST_CREDITS}.",
            ),
        ]

    def __str__(self) -> str:
        return self.name or self.code


class Meaning(models.TextChoices):
    SCORED = "scored", "Stands for a score"
    CREDIT = "credit", "Passed, with no score"
    FAILED = "failed", "Failed, with no score"
    MISSED = "missed", "Missed the exam"
    DEFERRED = "deferred", "No score yet"
    EXEMPT = "exempt", "Exempt"


class GradeWord(models.Model):
    """A word or letter that registrars write in place of a score."""

    word = models.CharField(max_length=40, unique=True)
    meaning = models.CharField(max_length=20, choices=Meaning)
    score = models.FloatField(null=True, blank=True, help_text="What it counts as in averages.")

    class Meta:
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
                    f"A word that stands for a score needs one from 0 to {HIGHEST_SCORE}. "
                    "Of the others, only a missed exam may have one."
                ),
            )
        ]

    def __str__(self) -> str:
        return self.word


class Grade(models.Model):
    """One attempt at a course. The registrar's own score, where given, goes before the word's."""

    # The unique constraint's index serves look-ups by student.
    student = models.ForeignKey(Student, models.CASCADE, "grades", db_index=False)
    course = models.ForeignKey(Course, models.PROTECT, "grades")
    term = models.CharField(max_length=60, blank=True)
    attempt = models.CharField(
        max_length=20, default=FIRST_ATTEMPT, help_text="A number, resit, retake or deferred."
    )
    score = models.FloatField(null=True, blank=True)
    word = models.ForeignKey(GradeWord, models.PROTECT, null=True, blank=True, db_index=False)
    credits = models.FloatField(null=True, blank=True)
    teacher = models.CharField(max_length=200, blank=True)

    students_path = "grades"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["student", "course", "term", "attempt"], name="one_grade_an_attempt"
            ),
            models.CheckConstraint(
                name="grade_score",
                condition=Q(score__range=(0, HIGHEST_SCORE)),
                violation_error_message=f"A score runs from 0 to {HIGHEST_SCORE}.",
            ),
            models.CheckConstraint(
                name="grade_credits",
                condition=Q(credits__range=(0, MOST_CREDITS)),
                violation_error_message=f"Credits run from 0 to {MOST_CREDITS}.",
            ),
        ]

    def __str__(self) -> str:
        return ", ".join(filter(None, [str(self.course), self.term, str(self.student)]))


def written_score(score: float | None, word: str | None) -> float | str | None:
    """A grade as one cell, in a form that imports again."""
    if score is None or word is None:
        return word or score
    return f"{score:g} ({word})"
