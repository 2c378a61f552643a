"""The unplaced students who fit a posting."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from django.db.models import Manager, Q

from courses.models import Course
from employment import review
from employment.open_outcomes import outcome_is_open
from gradcast.frames import looked_up
from graduates.models import Competition, Student
from graduates.models.students import StudentQuerySet
from postings.facts import Facts, Keywords, keywords
from postings.indexing import current_catalogue
from postings.models import JobMark, Posting, Reaction, Wishes
from postings.profiles import KINDS, Clue, clues_of, of_majors, stated, subject_of, weigh
from postings.ranking.profile import Interest
from postings.recommending import wish_factor
from postings.strengths import strengths_of

if TYPE_CHECKING:
    from postings.catalogue import Catalogue

_REASONS = 3
_MANY = 2_000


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
    known, students = keywords(), strengths_of(among)
    judge = _Judge(catalogue, position, known)
    scores = judge.scores(students) * _wish_factors(students, Facts(posting, known))
    # Among equal fits, the better professional grades come first.
    order = np.lexsort([students["key"], -students["score"], -scores.round(9)])
    best = list(islice(_free_for(posting, students["key"][order[scores[order] > 0]], top), top))

    clues = clues_of(best, known)
    judge.consider(clue.interest for each in clues.values() for clue in each)

    def reasons(student: int) -> list[str]:
        telling = filter(judge.worth, clues[student])
        return [each.reason for each in nlargest(_REASONS, telling, judge.worth)]

    found = Student.objects.select_related("major").in_bulk(best)
    marks = {each.student_id: each for each in posting.marks.filter(student__in=best)}
    return [Fit(found[pk], reasons(pk), marks.get(pk)) for pk in best if pk in found]


class _Judge:
    """What clues are worth to one posting."""

    def __init__(self, catalogue: "Catalogue", position: int, known: Keywords) -> None:
        self._ranker, self._position, self._known = catalogue.ranker, position, known
        self._fits: dict[tuple[str, bool], float] = {}

    def consider(self, interests: Iterable[Interest]) -> None:
        """Many at once take little longer than one."""
        new = list({(each.text, each.is_inferred) for each in interests} - self._fits.keys())
        asked = [Interest(text, is_inferred=is_inferred) for text, is_inferred in new]
        self._fits |= zip(new, self._ranker.affinity(asked, self._position).tolist(), strict=True)

    def worth(self, clue: Clue) -> float:
        return clue.interest.weight * self._fits[clue.interest.text, clue.interest.is_inferred]

    def scores(self, students: np.ndarray) -> np.ndarray:
        """The worth of all of each student's clues."""
        # One student stands for all of the same major and band.
        _, firsts, alike = np.unique(students["group"], return_index=True, return_inverse=True)
        standing_in = students["key"][firsts].tolist()
        by_group = weigh(of_majors(standing_in), self._known)
        own = weigh(stated(_at_least(students)), self._known)
        courses = self._subjects("course", Course.objects, students["course"])
        awards = self._subjects("award", Competition.objects, students["award"])
        self.consider(
            [
                *(clue.interest for each in (*by_group.values(), *own.values()) for clue in each),
                *courses.values(),
                *awards.values(),
            ]
        )
        scores = np.array([sum(map(self.worth, by_group[key])) for key in standing_in], float)[
            alike
        ]
        said = {key: sum(map(self.worth, each)) for key, each in own.items()}
        scores += looked_up(students["key"], said, 0)
        for kind, subjects in ("course", courses), ("award", awards):
            fits = {key: self._fits[each.text, True] for key, each in subjects.items()}
            held = students[kind]
            weights = KINDS[kind].weight_among(np.count_nonzero(held, axis=1).clip(1))
            scores += weights * looked_up(held, fits, 0).sum(axis=1)
        return scores

    def _subjects(self, kind: str, named: Manager[Any], keys: np.ndarray) -> dict[int, Interest]:
        names = named.filter(pk__among=pd.unique(keys.ravel()).tolist()).values_list("pk", "name")
        return {
            key: Interest(subject_of(kind, name, self._known), is_inferred=True)
            for key, name in names
        }


def _at_least(students: np.ndarray) -> Q:
    """For many, a range of keys is read sooner than a list. The others in it are passed over."""
    keys = students["key"]
    if len(keys) < _MANY:
        return Q(student__among=keys.tolist())
    return Q(student__gte=int(keys.min()), student__lte=int(keys.max()))


def _wish_factors(students: np.ndarray, facts: Facts) -> np.ndarray:
    is_in, highest_salary = cache(facts.is_in), facts.salary_to

    @cache
    def factor(cities: str, lowest_salary: int | None) -> float:
        wishes = Wishes(cities=cities, lowest_salary=lowest_salary)
        return float(wish_factor(wishes, is_in, highest_salary))

    particular = Wishes.objects.filter(_at_least(students)).exclude(cities="", lowest_salary=None)
    rows = particular.values_list("pk", "cities", "lowest_salary")
    return looked_up(students["key"], {key: factor(*wished) for key, *wished in rows}, 1)


def _free_for(posting: Posting, ranked: np.ndarray, at_once: int) -> Iterator[int]:
    """The records have the last word, since a cohort closes by the calendar, with no write."""
    dismissed = posting.marks.filter(reaction=Reaction.DISMISSED).values("student")
    free = unplaced(Student.objects.exclude(pk__in=dismissed))
    while len(ranked):
        at_once *= 2
        keys, ranked = ranked[:at_once].tolist(), ranked[at_once:]
        yield from filter({*free.among(keys).values_list("pk", flat=True)}.__contains__, keys)
