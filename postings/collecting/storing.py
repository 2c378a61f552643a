"""Bringing a career page's stored postings in line with what was found there."""

from copy import copy
from datetime import date

from django.utils import timezone

from employment.models import Employer
from postings.collecting.crawling import Harvest
from postings.indexing import note_postings_changed
from postings.models import CareerPage, Posting, PostingState
from postings.models.postings import CONTENT

_FOLLOWING_THE_PAGE = [*CONTENT, "digest", "closes_on", "state", "seen_on", "career_page"]


def store(career_page: CareerPage, harvest: Harvest) -> dict[str, int]:
    """Call inside `writing_records`. Counts the postings found, and the new and the gone."""
    was_open = {*career_page.postings.open().values_list("pk", "digest")}
    own = list(career_page.postings.all())
    # The list still has these, and what their own pages said last time is fuller.
    latest = {each.url: each for each in sorted(own, key=lambda each: (each.seen_on, each.pk))}
    unread = [each for url, each in latest.items() if url in harvest.unread]
    found = _as_postings(career_page, harvest, without={each.url for each in unread})
    for each in unread:
        found[each.digest, each.employer_id] = still_there = copy(each)
        still_there.state, still_there.seen_on = PostingState.OPEN, timezone.localdate()
    identical = Posting.objects.filter(digest__among=[digest for digest, _ in found])
    stored = {(each.digest, each.employer_id): each for each in identical}
    missing = [each for each in own if (each.digest, each.employer_id) not in found]
    # A posting that was reworded keeps its row, and so its students' marks.
    reworded = {(each.url, each.title, each.city, each.employer_id): each for each in missing}

    new, kept = [], []
    for key, posting in found.items():
        place = (posting.url, posting.title, posting.city, posting.employer_id)
        earlier = stored.get(key) or reworded.pop(place, None)
        if earlier is None:
            new.append(posting)
        elif earlier.seen_on:  # One that was imported or typed stays the office's own.
            posting.pk = earlier.pk
            if earlier.state == PostingState.CLOSED:
                posting.state = earlier.state
            kept.append(posting)
    Posting.objects.bulk_create(
        [*kept, *new],
        batch_size=200,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=_FOLLOWING_THE_PAGE,
    )
    gone = [*{p.pk for p in missing} - {p.pk for p in kept}] if harvest.is_whole else []
    gone_count = (career_page.postings.filter(pk__among=gone, state=PostingState.OPEN)).update(
        state=PostingState.GONE
    )
    if {*career_page.postings.open().values_list("pk", "digest")} - was_open:
        note_postings_changed()
    return {"found": len(found), "new": len(new), "gone": gone_count}


def _as_postings(
    career_page: CareerPage, harvest: Harvest, without: set[str]
) -> dict[tuple[str, int | None], Posting]:
    wanted = [each for each in harvest.postings if each["url"] not in without]
    employers = Employer.named({each["employer"] for each in wanted})
    postings = {}
    # Of identical postings, the one that closes last is kept.
    for each in sorted(wanted, key=lambda each: each["closes_on"] or date.min):
        posting = Posting(
            **each | {"employer": employers.get(each["employer"])},
            career_page=career_page,
            seen_on=timezone.localdate(),
        )
        posting.digest = posting.fresh_digest()
        postings[posting.digest, posting.employer_id] = posting
    return postings
