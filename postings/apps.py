import logging
import re

from django.apps import AppConfig
from django.utils.translation import gettext_lazy


class PostingsConfig(AppConfig):
    name = "postings"
    verbose_name = gettext_lazy("Jobs")

    def ready(self) -> None:
        from graduates.changes import students_changed

        students_changed.connect(_forget_searches)
        for name in ("django.request", "django.security.csrf"):
            logging.getLogger(name).addFilter(_hide_links)


def _hide_links(record: logging.LogRecord) -> bool:
    """Django logs the address of a request that fails, and a student's address is their key."""
    record.msg, record.args = re.sub(r"/my/[^/\s]+", "/my/…", record.getMessage()), ()
    return True


def _forget_searches(students: list[int] | None, **_: object) -> None:
    """Searches are kept only for recommendations, so they go when a student opts out."""
    from postings.models import Search

    opted_out = Search.objects.filter(student__opted_out=True)
    (opted_out if students is None else opted_out.filter(student__among=students)).delete()
