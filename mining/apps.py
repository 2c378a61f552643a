from typing import Any

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class MiningConfig(AppConfig):
    name = "mining"
    verbose_name = _("Mining")

    def ready(self) -> None:
        from gradcast.key_change import key_changing
        from graduates.changes import student_erased, students_changed

        students_changed.connect(_refresh_forecasts)
        student_erased.connect(_delete_tables)
        student_erased.connect(_delete_filters)
        key_changing.connect(_change_key)


def _refresh_forecasts(students: list[int] | None, bears_on: int, **_: object) -> None:
    from graduates.changes import Bearing
    from mining.listing import refresh_listing
    from mining.models import TrainedModel

    published = TrainedModel.objects.light().filter(is_published=True)
    for model in published if bears_on >= Bearing.FORECASTS else ():
        # Imported late, so that starting up does not load the learners.
        from mining.forecasting import refresh_forecasts

        refresh_forecasts(model, students)
    refresh_listing(students)


def _delete_tables(traces: Any, **_: object) -> None:
    """What was learnt from an uploaded table holds its values, and goes with it."""
    from mining.models import UploadedTable

    for pk in list(UploadedTable.objects.values_list("pk", flat=True)):
        table = UploadedTable.objects.get(pk=pk)
        if traces.are_in_file(table.content):
            table.delete()


def _delete_filters(traces: Any, **_: object) -> None:
    from django.http import QueryDict

    from mining.models import SavedFilter

    for saved in SavedFilter.objects.all():
        if traces.are_in(f"{saved.name}\n{QueryDict(saved.query).get('q', '')}"):
            saved.delete()


def _change_key(change: Any, **_: object) -> None:
    from mining.models import UploadedTable

    change.convert_files(UploadedTable)
