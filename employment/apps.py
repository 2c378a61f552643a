from django.apps import AppConfig
from django.db.migrations.state import StateApps
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy


class EmploymentConfig(AppConfig):
    name = "employment"
    verbose_name = gettext_lazy("Outcomes")

    def ready(self) -> None:
        from graduates.changes import students_changed

        students_changed.connect(_refresh_summaries)
        post_migrate.connect(_refresh_after_upgrade, sender=self)


def _refresh_summaries(students: list[int] | None, bears_on: int, **_: object) -> None:
    from graduates.changes import Bearing

    if bears_on >= Bearing.FORECASTS:
        # Imported late, so that starting up does not load pandas.
        from employment.summarising import refresh_summaries

        refresh_summaries(students, only_spells=bears_on < Bearing.SUMMARIES)


def _refresh_after_upgrade(apps: StateApps | None = None, **_: object) -> None:
    """A migration cannot do this itself: the rules are today's code, on today's tables."""
    from gradcast.database import writing_records
    from gradcast.installation import Installation, is_migrated
    from graduates.changes import Bearing, announce_everyone

    stale = Installation.objects.filter(summaries_are_stale=True)
    if apps and is_migrated() and stale.exists():
        with writing_records():
            _refresh_summaries(None, Bearing.SUMMARIES)
            announce_everyone(Bearing.LISTS)  # The stored forecasts stay as they are.
            stale.update(summaries_are_stale=False)
