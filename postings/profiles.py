"""What is known of students' interests. Protected attributes and forecasts are never read."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from courses.models import CourseType, Grade
from employment.models import SummaryRules
from graduates.models import Award, Student
from postings.facts import Keywords
from postings.models import JobMark, Reaction, Search, Wishes
from postings.models.students import MOST_WISHES, split_wishes
from postings.ranking.profile import Interest
from postings.subjects import subject_of_competition, subject_of_course
from postings.usual_jobs import MOST_TITLES, usual_jobs


class Kind(NamedTuple):
    # What all of a student's clues of this kind weigh together, and how many are used.
    weight: float
    most: int
    wording: object
    is_inferred: bool = True


# What students say and do weighs more than what their records suggest.
KINDS = {
    "wish": Kind(4.0, MOST_WISHES, _("Wish: %(text)s"), is_inferred=False),
    "search": Kind(1.5, 5, _("Searched for: %(text)s"), is_inferred=False),
    "saved": Kind(1.5, 5, _("Like a saved job: %(text)s"), is_inferred=False),
    "major": Kind(1.5, 1, _("Major: %(text)s")),
    "graduates": Kind(1.5, MOST_TITLES, _("Graduates of this major work as: %(text)s")),
    "course": Kind(1.5, 6, _("Strong course: %(text)s")),
    "award": Kind(0.5, 3, _("Award: %(text)s")),
}


class Clue(NamedTuple):
    kind: str
    text: str
    interest: Interest

    @property
    def reason(self) -> str:
        return str(KINDS[self.kind].wording) % {"text": self.text}


def clues_of(
    students: list[int], known: Keywords, courses: list[int] | None = None
) -> dict[int, list[Clue]]:
    """By student. Give `courses` to look at no others, where the students are many."""
    texts: dict[int, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for student, kind, text in _strongest_first(students, courses):
        found = texts[student][kind]
        if len(found) < KINDS[kind].most and (subject := _subject(kind, text, known)):
            found.setdefault(subject, text)

    # Classmates share most of theirs.
    @cache
    def clues(kind: str, found: tuple[tuple[str, str], ...]) -> list[Clue]:
        # One of several counts for less than one alone, but not for next to nothing.
        weight, is_inferred = KINDS[kind].weight / len(found) ** 0.5, KINDS[kind].is_inferred
        return [Clue(kind, text, Interest(subject, weight, is_inferred)) for subject, text in found]

    return {
        student: [
            each
            for kind, found in kinds.items()
            if found
            for each in clues(kind, (*found.items(),))
        ]
        for student, kinds in texts.items()
    }


def _subject(kind: str, text: str, known: Keywords) -> str:
    """The part of a text that says what kind of work it is."""
    if kind == "course":
        return subject_of_course(text)
    if kind == "award":
        return subject_of_competition(text)
    return text if KINDS[kind].is_inferred else known.split_cities(text)[0]


def _strongest_first(
    students: list[int], courses: list[int] | None
) -> Iterator[tuple[int, str, str]]:
    theirs = Q(student__among=students)
    for student, work in Wishes.objects.filter(theirs).values_list("student", "work"):
        yield from ((student, "wish", each) for each in split_wishes(work))
    # Relative to the student, so that one with weak grades has strengths too.
    strong = Grade.objects.filter(
        theirs,
        Q() if courses is None else Q(course__among=courses),
        score__gte=F("student__summary__overall_score"),
    ).filter(score__gte=SummaryRules.objects.values("pass_mark")[:1])
    saved = JobMark.objects.filter(theirs, reaction=Reaction.SAVED)
    for kind, rows, text in (
        ("search", Search.objects.filter(theirs).order_by("-pk"), "words"),
        ("saved", saved.order_by("-reacted_at"), "posting__title"),
        (
            "course",
            strong.exclude(course__type=CourseType.BASIC).order_by("-score"),
            "course__name",
        ),
        ("award", Award.objects.filter(theirs).order_by("-pk"), "competition__name"),
    ):
        yield from ((student, kind, each) for student, each in rows.values_list("student", text))

    with_major = Student.objects.among(students).exclude(major=None)
    majors = list(
        with_major.values_list("pk", "major", "major__name", "summary__professional_grade")
    )
    jobs = usual_jobs(list({major for _, major, *_ in majors}))
    for student, major, name, band in majors:
        yield student, "major", name
        yield from ((student, "graduates", each) for each in jobs[major][band or ""])
