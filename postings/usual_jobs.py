"""Where each major's recent graduates went. It is stored, since every profile reads it."""

from collections import Counter, defaultdict

from django.db.models import Count, Q
from django.utils import timezone

from employment.models import Band
from employment.reports.small_groups import SMALLEST_GROUP
from gradcast.spelling import fold
from graduates.models import Student
from postings.models import UsualJobs

MOST_TITLES = 5
_YEARS_BACK = 5


def refresh_usual_jobs(students: list[int] | None) -> None:
    """For the majors of these students, or for all. Call inside `writing_records`."""
    theirs = Student.objects.among(students).exclude(major=None)
    majors = list(theirs.values_list("major", flat=True).distinct())
    placed = Student.objects.filter(
        Q(cohort=None) | Q(cohort__gte=timezone.localdate().year - _YEARS_BACK),
        major__among=majors,
        opted_out=False,
        summary__placed=True,
        summary__outcome__job_title__gt="",
    )
    rows = placed.values_list("major", "summary__outcome__job_title", "summary__professional_grade")
    spellings: dict[str, str] = {}
    bands: dict[int, dict[str, Counter[str]]] = {each: defaultdict(Counter) for each in majors}
    for major, title, band, count in rows.annotate(n=Count("pk")).order_by(
        "-n", "summary__outcome__job_title"
    ):
        bands[major][spellings.setdefault(fold(title), title)][band] += count
    UsualJobs.objects.filter(major__among=majors).delete()
    UsualJobs.objects.bulk_create(
        UsualJobs(
            major_id=major, titles={band: _commonest(jobs, band) for band in ["", *Band.values]}
        )
        for major, jobs in bands.items()
    )


def _commonest(jobs: dict[str, Counter[str]], band: str) -> list[str]:
    """Graduates of this band count twice. A job that only a few took could name them."""
    counts = {
        title: of_band.total() + (of_band[band] if band else 0)
        for title, of_band in jobs.items()
        if of_band.total() >= SMALLEST_GROUP
    }
    return [title for title, _ in Counter(counts).most_common(MOST_TITLES)]


def usual_jobs(majors: list[int]) -> dict[int, dict[str, list[str]]]:
    """By major, and by the band of professional grades, which may be empty."""
    stored = UsualJobs.objects.filter(major__among=majors).values_list("major", "titles")
    return defaultdict(lambda: defaultdict(list), stored)
