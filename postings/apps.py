from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save
from django.utils.translation import gettext_lazy


class PostingsConfig(AppConfig):
    name = "postings"
    verbose_name = gettext_lazy("Jobs")

    def ready(self) -> None:
        from graduates.changes import student_erased, students_changed

        students_changed.connect(_forget_searches)
        students_changed.connect(_refresh_profiles)
        student_erased.connect(_index_again)
        post_save.connect(_index_again, "employment.Employer")
        post_save.connect(_index_again, "postings.Keyword")
        post_delete.connect(_index_again, "postings.Keyword")


def _index_again(instance: Any = None, raw: bool = False, **_: object) -> None:
    """The index holds employers' names and the cities found in texts, and counts the usual jobs."""
    from gradcast.database import writing_records
    from postings.indexing import note_postings_changed
    from postings.models import Posting

    if not raw and getattr(instance, "postings", Posting.objects).exists():
        with writing_records():
            note_postings_changed()


def _refresh_profiles(students: list[int] | None, bears_on: int, **_: object) -> None:
    """An office without postings is spared this. Building the index does it for all."""
    from graduates.changes import Bearing
    from postings.models import Posting, Strengths

    has_changed = bears_on >= Bearing.FORECASTS
    if has_changed:
        stale = Strengths.objects.all()
        (stale if students is None else stale.filter(pk__among=students)).delete()
    if Posting.objects.exists():
        from postings.strengths import store_missing_strengths
        from postings.usual_jobs import refresh_usual_jobs

        store_missing_strengths(students)
        if has_changed:
            refresh_usual_jobs(students)


def _forget_searches(students: list[int] | None, **_: object) -> None:
    """Searches are kept only for recommendations, so they go when a student opts out."""
    from postings.models import Search

    opted_out = Search.objects.filter(student__opted_out=True)
    (opted_out if students is None else opted_out.filter(student__among=students)).delete()
