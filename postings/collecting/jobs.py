"""Collecting as runs. Each career page has its own, so that one which fails stops no other."""

from datetime import date
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import timezone

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from gradcast.runs.queue import Job
from postings.models import CareerPage

if TYPE_CHECKING:
    from postings.collecting.crawling import Harvest

_PREVIEWED = 5


def collecting_job(career_page: CareerPage) -> Job:
    title = Phrase("Collect postings from %(url)s", url=career_page.url)
    return Job("postings.collecting.jobs.collect", title, {"page_id": career_page.pk})


def previewing_job(career_page: CareerPage) -> Job:
    title = Phrase("Preview %(url)s", url=career_page.url)
    return Job("postings.collecting.jobs.preview", title, {"page_id": career_page.pk})


def due_collections(today: date) -> list[Job]:
    return [
        collecting_job(each)
        for each in CareerPage.objects.exclude(every_days=0).defer("preview")
        if each.has_failed or not each.tried_on or (today - each.tried_on).days >= each.every_days
    ]


def preview(work: Work, page_id: int) -> None:
    """Show the first postings, and store none."""
    career_page = _career_page(work, page_id)
    try:
        found, problem = _crawl(work, career_page, most=_PREVIEWED).postings, ""
    except RefusalError as refusal:
        found, problem = [], str(refusal)
    shown = [each | {"closes_on": str(each["closes_on"] or "")} for each in found]
    with work.committing():
        CareerPage.objects.filter(pk=page_id).update(preview={"found": shown, "problem": problem})


def collect(work: Work, page_id: int) -> None:
    from postings.collecting.storing import store

    this, today = CareerPage.objects.filter(pk=page_id), timezone.localdate()
    try:
        harvest = _crawl(work, _career_page(work, page_id))
    except RefusalError as refusal:
        this.update(tried_on=today, has_failed=True, outcome=refusal.args[0])
        raise
    with work.committing():
        counts = store(_career_page(work, page_id), harvest)
        outcome = Phrase(
            "Found: %(found)s. New: %(new)s. No longer there: %(gone)s. %(problem)s",
            problem=harvest.problem,
            **counts,
        )
        this.update(tried_on=today, has_failed=False, outcome=outcome, preview=None)


def _career_page(work: Work, pk: int) -> CareerPage:
    if career_page := CareerPage.objects.filter(pk=pk).first():
        work.result = {"career-page": pk}
        return career_page
    work.result = {}
    raise RefusalError(Phrase("This career page has been deleted meanwhile."))


def _crawl(work: Work, career_page: CareerPage, **limit: int) -> "Harvest":
    from postings.collecting.crawling import crawl
    from postings.collecting.visiting import Visit

    def on_request() -> None:
        work.report(1 - (1 - work.run.progress) * 0.95, Phrase("Reading the pages"))

    visit = Visit(settings.COLLECTING_NETWORKS, settings.COLLECTING_PAUSE_SECONDS, on_request)
    return crawl(career_page, visit, **limit)
