from django.apps import AppConfig


class MiningConfig(AppConfig):
    name = "mining"

    def ready(self) -> None:
        from graduates.changes import students_changed

        students_changed.connect(_refresh_forecasts)


def _refresh_forecasts(students: list[int] | None, **_: object) -> None:
    from mining.models import TrainedModel

    for model in TrainedModel.objects.filter(is_published=True):
        # Imported late, so that starting up does not load pandas.
        from mining.forecasting import refresh_forecasts

        refresh_forecasts(model, students)
