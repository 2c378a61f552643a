"""Open postings for a student or a search, each with its reasons."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from django.utils.translation import gettext

from graduates.models import Student
from postings.facts import Facts, Keywords, keywords
from postings.indexing import current_catalogue
from postings.models import JobMark, Posting, Reaction, Wishes
from postings.profiles import Clue, clues_of, split_wishes
from postings.ranking.profile import Interest, Match, Profile

if TYPE_CHECKING:
    from postings.catalogue import Catalogue

# What a posting's score is multiplied by. None of them bars it.
_ELSEWHERE, _UNDERPAID, _FOR_THE_EXPERIENCED = 0.5, 0.6, 0.6


@dataclass
class Offer:
    """A posting as it is shown to or for one student."""

    posting: Posting
    facts: Facts
    reasons: list[str] = field(default_factory=list)
    # Words that the posting shares with the profile or the search.
    words: Sequence[str] = ()
    mark: JobMark | None = None


def offers_of(postings: Iterable[Posting], student: Student | None = None) -> list[Offer]:
    known = keywords()
    return with_marks([Offer(each, Facts(each, known)) for each in postings], student)


def with_marks(offers: list[Offer], student: Student | None) -> list[Offer]:
    if student and offers:
        theirs = student.job_marks.filter(posting__in=[each.posting.pk for each in offers])
        marks = {each.posting_id: each for each in theirs}
        for each in offers:
            each.mark = marks.get(each.posting.pk)
    return offers


def marked_offers(student: Student, order: str, **which: Any) -> list[Offer]:
    """The postings of some of the student's marks, open or not."""
    marks = student.job_marks.filter(**which).order_by(order)[:100]
    keys = list(marks.values_list("posting", flat=True))
    postings = Posting.objects.to_show().in_bulk(keys)
    return offers_of((postings[key] for key in keys if key in postings), student)


def recommend(student: Student, top: int) -> list[Offer]:
    """Postings that the student has not been sent, saved or dismissed. Perhaps none."""
    if student.opted_out or not (catalogue := current_catalogue()):
        return []
    marks = list(student.job_marks.order_by("reacted_at").values_list("posting", "reaction"))
    positions = catalogue.positions_of(key for key, _ in marks)
    liked, disliked = (
        [positions[key] for key, r in marks if r == reaction and key in positions]
        for reaction in (Reaction.SAVED, Reaction.DISMISSED)
    )
    clues = clues_of([student.pk]).get(student.pk, [])
    wishes, known = Wishes.objects.filter(student=student).first() or Wishes(), keywords()
    boost = _suitability(catalogue, wishes, known)
    boost[list(positions.values())] = 0
    profile = Profile([Interest(each.text, each.weight) for each in clues], liked, disliked)
    offers = []
    for match, posting in _open_matches(catalogue, profile, top, boost):
        facts = Facts(posting, known)
        reasons = _reasons(match, clues) + _wishes_met(facts, wishes, known)
        offers.append(Offer(posting, facts, reasons, match.words))
    return offers


def newest(student: Student, top: int) -> list[Offer]:
    """For when nothing can be recommended."""
    unmarked = Posting.objects.open().exclude(marks__student=student)
    return offers_of(unmarked.to_show().order_by("-pk")[:top])


def search(words: Sequence[str], top: int) -> list[Offer]:
    """The open postings that best match one or more texts."""
    if not (catalogue := current_catalogue()):
        return []
    profile, known = Profile([Interest(each) for each in words]), keywords()
    found = _open_matches(catalogue, profile, top, np.ones(len(catalogue), np.float32))
    return [Offer(posting, Facts(posting, known), words=match.words) for match, posting in found]


def _suitability(catalogue: "Catalogue", wishes: Wishes, known: Keywords) -> np.ndarray:
    factor = wish_factor(wishes, partial(catalogue.in_city, known), catalogue.highest_salaries)
    return np.where(catalogue.for_the_experienced, _FOR_THE_EXPERIENCED, 1.0) * factor


def wish_factor(wishes: Wishes, is_in: Callable[[str], Any], highest_salary: Any) -> Any:
    """What scores are multiplied by, for one posting or for an array of them."""
    cities = split_wishes(wishes.cities)
    is_there = np.any([is_in(each) for each in cities], axis=0) if cities else True
    is_underpaid = np.asarray(highest_salary, float) < (wishes.lowest_salary or 0)
    return np.where(is_there, 1, _ELSEWHERE) * np.where(is_underpaid, _UNDERPAID, 1)


def _open_matches(
    catalogue: "Catalogue", profile: Profile, top: int, boost: np.ndarray
) -> list[tuple[Match, Posting]]:
    """The database has the last word, since postings close between builds of the index."""
    while True:
        matches = catalogue.ranker.recommend(profile, top=top, boost=boost)
        keys = [int(catalogue.keys[each.position]) for each in matches]
        postings = Posting.objects.open().to_show().in_bulk(keys)
        if len(postings) == len(keys):
            return [(each, postings[key]) for each, key in zip(matches, keys, strict=True)]
        closed = {*keys} - {*postings} | {*Posting.objects.closed().values_list("pk", flat=True)}
        boost[list(catalogue.positions_of(closed).values())] = 0


def _reasons(match: Match, clues: list[Clue]) -> list[str]:
    reasons = [clues[each].reason for each in match.interests]
    if match.like is not None and all(clues[each].kind != "saved" for each in match.interests):
        reasons.append(gettext("Like a saved job"))
    return reasons


def _wishes_met(facts: Facts, wishes: Wishes, known: Keywords) -> list[str]:
    is_there = any(known.is_in(facts.city, each) for each in split_wishes(wishes.cities))
    return [gettext("In a wished city")] * is_there
