from django.apps import AppConfig
from django.utils.translation import gettext_lazy


class PostingsConfig(AppConfig):
    name = "postings"
    verbose_name = gettext_lazy("Jobs")

    def ready(self) -> None:
        from graduates.changes import student_erased, students_changed

        students_changed.connect(_forget_searches)
        students_changed.connect(_refresh_profiles)
        student_erased.connect(_index_again)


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


def _index_again(**_: object) -> None:
    """That counts the usual jobs anew, one of which may now be too rare to name nobody."""
    from postings.indexing import note_postings_changed
    from postings.models import Posting

    if Posting.objects.exists():
        note_postings_changed()


def _forget_searches(students: list[int] | None, **_: object) -> None:
    """Searches are kept only for recommendations, so they go when a student opts out."""
    from postings.models import Search

    opted_out = Search.objects.filter(student__opted_out=True)
    (opted_out if students is None else opted_out.filter(student__among=students)).delete()
