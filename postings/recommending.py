"""Open postings for a student or a search, each with its reasons."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from django.utils.translation import gettext

from graduates.models import Student
from postings.facts import Facts, keywords
from postings.indexing import current_catalogue
from postings.models import JobMark, Posting, Reaction, Wishes
from postings.models.students import split_wishes
from postings.profiles import Clue, clues_of
from postings.ranking.profile import Interest, Match, Profile

if TYPE_CHECKING:
    from postings.catalogue import Catalogue

# What a posting's score is multiplied by. None of them bars it.
_ELSEWHERE, _UNDERPAID, _FOR_THE_EXPERIENCED = 0.5, 0.6, 0.6
# Times that a list is made again for a few closed postings, before all of those are looked up.
_RETRIES = 2
# Takes what each score is multiplied by.
Ranking = Callable[[np.ndarray], list[Match]]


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
    wishes, known = Wishes.objects.filter(student=student).first() or Wishes(), keywords()
    clues, cities = clues_of([student.pk], known).get(student.pk, []), split_wishes(wishes.cities)
    in_city = partial(catalogue.in_city, known)
    boost = np.where(catalogue.for_the_experienced, _FOR_THE_EXPERIENCED, 1.0)
    boost *= wish_factor(wishes, in_city, catalogue.highest_salaries)
    boost[list(positions.values())] = 0
    profile = Profile([each.interest for each in clues], liked, disliked)
    found = _still_open(
        catalogue, partial(catalogue.ranker.recommend, profile, top, varied=True), boost
    )
    if cities and not found:
        found = _still_open(catalogue, partial(_latest, top), boost * _in_any(cities, in_city))
    # The student's page promises that these come first, whatever the records add up to.
    found.sort(key=lambda each: all(clues[at].kind != "wish" for at in each[0].interests))
    offers = []
    for match, posting in found:
        facts = Facts(posting, known)
        reasons = _reasons(match, clues)
        if any(map(facts.is_in, cities)):
            reasons.append(gettext("In a wished city"))
        offers.append(Offer(posting, facts, reasons, match.words))
    return offers


def newest(student: Student, top: int) -> list[Offer]:
    """For when nothing can be recommended."""
    unmarked = Posting.objects.open().exclude(marks__student=student)
    return offers_of(unmarked.to_show().order_by("-pk")[:top])


def search(words: str, top: int) -> list[Offer]:
    """The open postings that match best. A known city among the words says where."""
    if not (catalogue := current_catalogue()):
        return []
    known, found = keywords(), []
    rest, cities = known.split_cities(words)
    if cities:
        there = _in_any(cities, partial(catalogue.in_city, known))
        rank = _by_words(catalogue, [Interest(rest)], top) if rest else partial(_latest, top)
        found = _still_open(catalogue, rank, there)
    # It may be part of a name, as in 北京银行, or there may be nothing there.
    found = found or _still_open(catalogue, _by_words(catalogue, [Interest(words)], top))
    return [Offer(posting, Facts(posting, known), words=match.words) for match, posting in found]


def best_for(texts: Sequence[str], top: int) -> list[Offer]:
    """The open postings that suit a major, or any other texts that nobody searched for."""
    if not (catalogue := current_catalogue()):
        return []
    rank = _by_words(catalogue, [Interest(each, is_inferred=True) for each in texts], top)
    return offers_of(posting for _, posting in _still_open(catalogue, rank))


def wish_factor(wishes: Wishes, is_in: Callable[[str], Any], highest_salary: Any) -> Any:
    """What scores are multiplied by, for one posting or for an array of them."""
    cities = split_wishes(wishes.cities)
    is_there = _in_any(cities, is_in) if cities else True
    is_underpaid = np.asarray(highest_salary, float) < (wishes.lowest_salary or 0)
    return np.where(is_there, 1, _ELSEWHERE) * np.where(is_underpaid, _UNDERPAID, 1)


def _in_any(cities: list[str], is_in: Callable[[str], Any]) -> Any:
    return np.any([is_in(each) for each in cities], axis=0)


def _by_words(catalogue: "Catalogue", interests: list[Interest], top: int) -> Ranking:
    return partial(catalogue.ranker.recommend, Profile(interests), top)


def _latest(top: int, boost: np.ndarray) -> list[Match]:
    """Where only a place is asked for: the most suitable there, and of those the newest."""
    there = np.flatnonzero(boost)[::-1]
    best = there[np.argsort(-boost[there].astype(float), kind="stable")[:top]]
    return [Match(position, 0, (), None, (), "") for position in best.tolist()]


def _still_open(
    catalogue: "Catalogue", rank: Ranking, boost: Any = True
) -> list[tuple[Match, Posting]]:
    """The database has the last word, since postings close between builds of the index."""
    tries = 0
    while True:
        matches = rank(catalogue.may_be_open * boost)
        keys = [int(catalogue.keys[each.position]) for each in matches]
        postings = Posting.objects.open().to_show().in_bulk(keys)
        if not (closed := {*keys} - {*postings}):
            return [(each, postings[key]) for each, key in zip(matches, keys, strict=True)]
        if (tries := tries + 1) > _RETRIES:
            still_open = Posting.objects.open().values_list("pk", flat=True)
            closed |= {*catalogue.keys.tolist()} - {*still_open}
        catalogue.may_be_open[list(catalogue.positions_of(closed).values())] = False


def _reasons(match: Match, clues: list[Clue]) -> list[str]:
    reasons = [clues[each].reason for each in match.interests]
    if match.like is not None and all(clues[each].kind != "saved" for each in match.interests):
        reasons.append(gettext("Like a saved job"))
    return reasons
