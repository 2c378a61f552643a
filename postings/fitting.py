"""The unplaced students who fit a posting."""

from dataclasses import dataclass
from functools import partial

from django.db.models import F

from courses.models import Course
from employment import review
from employment.open_outcomes import outcome_is_open
from graduates.models import Student
from graduates.models.students import StudentQuerySet
from postings.facts import Facts, keywords
from postings.indexing import current_catalogue
from postings.models import JobMark, Posting, Reaction, Wishes
from postings.profiles import clues_of
from postings.recommending import wish_factor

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

    def affinities(texts: list[str]) -> dict[str, float]:
        return dict(zip(texts, catalogue.ranker.affinity(texts, position).tolist(), strict=True))

    dismissed = posting.marks.filter(reaction=Reaction.DISMISSED).values("student")
    candidates = unplaced(among).filter(opted_out=False).exclude(pk__in=dismissed)
    # Among equal fits, the better professional grades come first.
    in_order = candidates.order_by(F("summary__professional_score").desc(nulls_last=True), "pk")
    students = list(in_order.values_list("pk", flat=True))
    courses = dict(Course.objects.exclude(name="").values_list("pk", "name"))
    of_course = affinities(list({*courses.values()}))
    related = {
        *sorted(filter(of_course.get, of_course), key=of_course.__getitem__)[-_COURSES_READ:]
    }
    clues = clues_of(students, [pk for pk, name in courses.items() if name in related])
    of_text = affinities(list({clue.text for each in clues.values() for clue in each}))

    scores = {pk: sum(c.weight * of_text[c.text] for c in each) for pk, each in clues.items()}
    known = keywords()
    facts = Facts(posting, known)
    for wishes in Wishes.objects.filter(student__among=list(scores)):
        scores[wishes.pk] *= wish_factor(wishes, partial(known.is_in, facts.city), facts.salary_to)
    best = sorted(filter(scores.get, students), key=lambda pk: -scores[pk])[:top]

    def reasons(student: int) -> list[str]:
        telling = [each for each in clues[student] if of_text[each.text]]
        telling.sort(key=lambda each: -each.weight * of_text[each.text])
        return [each.reason for each in telling[:_REASONS]]

    found = Student.objects.select_related("major").in_bulk(best)
    marks = {each.student_id: each for each in posting.marks.filter(student__in=best)}
    return [Fit(found[pk], reasons(pk), marks.get(pk)) for pk in best if pk in found]
