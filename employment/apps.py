from django.apps import AppConfig


class EmploymentConfig(AppConfig):
    name = "employment"
    verbose_name = "Outcomes"

    def ready(self) -> None:
        from graduates.changes import students_changed

        students_changed.connect(_refresh_summaries)


def _refresh_summaries(students: list[int] | None, **_: object) -> None:
    # Imported late, so that starting up does not load pandas.
    from employment.summarising import refresh_summaries

    refresh_summaries(students)
