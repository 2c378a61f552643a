"""The unplaced students who fit a posting."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from heapq import nlargest

from django.db.models import F

from courses.models import Course
from employment import review
from employment.open_outcomes import outcome_is_open
from graduates.models import Student
from graduates.models.students import StudentQuerySet
from postings.facts import Facts, keywords
from postings.indexing import current_catalogue
from postings.models import JobMark, Posting, Reaction, Wishes
from postings.profiles import Clue, clues_of
from postings.ranking.profile import Interest
from postings.recommending import wish_factor
from postings.subjects import subject_of_course

_REASONS = 3
_COURSES_READ = 20


@dataclass
class Fit:
    student: Student
    reasons: list[str]
    mark: JobMark | None


def unplaced(students: StudentQuerySet) -> StudentQuerySet:
    signed = review.waiting().filter(says_placed=True).values("student")
    return students.counted().filter(outcome_is_open()).exclude(pk__in=signed)


def students_who_fit(posting: Posting, among: StudentQuerySet, top: int) -> list[Fit] | None:
    """None for a posting that is closed, or not indexed yet."""
    catalogue = current_catalogue() if posting.is_open else None
    position = catalogue.positions_of([posting.pk]).get(posting.pk) if catalogue else None
    if catalogue is None or position is None:
        return None

    def affinities(interests: Iterable[Interest]) -> dict[Interest, float]:
        distinct = list({*interests})
        found = catalogue.ranker.affinity(distinct, position).tolist()
        return dict(zip(distinct, found, strict=True))

    dismissed = posting.marks.filter(reaction=Reaction.DISMISSED).values("student")
    candidates = unplaced(among).filter(opted_out=False).exclude(pk__in=dismissed)
    # Among equal fits, the better professional grades come first.
    in_order = candidates.order_by(F("summary__professional_score").desc(nulls_last=True), "pk")
    students = list(in_order.values_list("pk", flat=True))
    courses = {
        pk: Interest(subject_of_course(name), is_inferred=True)
        for pk, name in Course.objects.values_list("pk", "name")
    }
    of_course = affinities(courses.values())
    related = {*nlargest(_COURSES_READ, filter(of_course.get, of_course), of_course.__getitem__)}
    known = keywords()
    clues = clues_of(students, known, [pk for pk, each in courses.items() if each in related])
    of_interest = affinities(clue.interest for each in clues.values() for clue in each)

    def worth(clue: Clue) -> float:
        return clue.interest.weight * of_interest[clue.interest]

    scores = {pk: sum(map(worth, each)) for pk, each in clues.items()}
    facts = Facts(posting, known)
    is_in = cache(facts.is_in)
    for wishes in Wishes.objects.filter(student__among=list(scores)):
        scores[wishes.pk] *= wish_factor(wishes, is_in, facts.salary_to)
    best = sorted(filter(scores.get, students), key=lambda pk: -scores[pk])[:top]

    def reasons(student: int) -> list[str]:
        return [each.reason for each in nlargest(_REASONS, filter(worth, clues[student]), worth)]

    found = Student.objects.select_related("major").in_bulk(best)
    marks = {each.student_id: each for each in posting.marks.filter(student__in=best)}
    return [Fit(found[pk], reasons(pk), marks.get(pk)) for pk in best if pk in found]
