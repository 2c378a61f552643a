"""What is known of students' interests. Protected attributes and forecasts are never read."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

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

    def weight_among(self, count: Any) -> Any:
        """One of several counts for less than one alone, but not for next to nothing."""
        return self.weight / count**0.5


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
    # Of the course or the competition.
    key: int = 0

    @property
    def reason(self) -> str:
        return str(KINDS[self.kind].wording) % {"text": self.text}


# A student, a kind, a text and perhaps a key. Each student's strongest of a kind come first.
Hints = Iterator[tuple[int, str, str, int]]


def clues_of(students: list[int], known: Keywords) -> dict[int, list[Clue]]:
    hints = chain(stated(Q(student__among=students)), achieved(students), of_majors(students))
    return weigh(hints, known)


def weigh(hints: Hints, known: Keywords) -> dict[int, list[Clue]]:
    """By student, the first few of each kind that differ in subject."""
    chosen: dict[tuple[int, str], dict[str, tuple[str, int]]] = defaultdict(dict)
    subject_in = cache(partial(subject_of, known=known))
    for student, kind, text, key in hints:
        found = chosen[student, kind]
        if len(found) < KINDS[kind].most and (subject := subject_in(kind, text)):
            found.setdefault(subject, (text, key))
    clues = defaultdict(list)
    for (student, kind), found in chosen.items():
        weight, is_inferred = KINDS[kind].weight_among(len(found) or 1), KINDS[kind].is_inferred
        for subject, (text, key) in found.items():
            clues[student].append(Clue(kind, text, Interest(subject, weight, is_inferred), key))
    return clues


def subject_of(kind: str, text: str, known: Keywords) -> str:
    """The part of a text that says what kind of work it is."""
    if kind == "course":
        return subject_of_course(text)
    if kind == "award":
        return subject_of_competition(text)
    return text if KINDS[kind].is_inferred else known.split_cities(text)[0]


def stated(theirs: Q) -> Hints:
    """What some students have wished for, searched for and saved."""
    for student, work in Wishes.objects.filter(theirs).values_list("student", "work"):
        yield from ((student, "wish", each, 0) for each in split_wishes(work))
    saved = JobMark.objects.filter(theirs, reaction=Reaction.SAVED)
    for kind, rows in (
        ("search", Search.objects.filter(theirs).order_by("-pk").values_list("student", "words")),
        ("saved", saved.order_by("-reacted_at").values_list("student", "posting__title")),
    ):
        yield from ((student, kind, text, 0) for student, text in rows)


def achieved(students: list[int]) -> Hints:
    """Their strong courses and their awards."""
    theirs = Q(student__among=students)
    # Relative to the student, so that one with weak grades has strengths too.
    strong = (
        Grade.objects.filter(theirs, score__gte=F("student__summary__overall_score"))
        .filter(score__gte=SummaryRules.objects.values("pass_mark")[:1])
        .exclude(course__type=CourseType.BASIC)
    )
    for kind, rows, source in (
        ("course", strong.order_by("-score", "course"), "course"),
        ("award", Award.objects.filter(theirs).order_by("-pk"), "competition"),
    ):
        for student, name, key in rows.values_list("student", f"{source}__name", source):
            yield student, kind, name, key


def of_majors(students: list[int]) -> Hints:
    """Their majors, and where graduates with grades like theirs went."""
    fields = "pk", "major", "major__name", "summary__professional_grade"
    majors = list(Student.objects.among(students).exclude(major=None).values_list(*fields))
    jobs = usual_jobs(list({major for _, major, *_ in majors}))
    for student, major, name, band in majors:
        yield student, "major", name, 0
        yield from ((student, "graduates", each, 0) for each in jobs[major][band or ""])
