from typing import Any

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class GraduatesConfig(AppConfig):
    name = "graduates"
    verbose_name = _("Students and awards")

    def ready(self) -> None:
        from gradcast.key_change import key_changing

        key_changing.connect(_change_key)


def _change_key(change: Any, **_: object) -> None:
    # Imported late, so that starting up does not load pandas.
    from graduates.key_change import convert_erasures, convert_id_numbers

    convert_id_numbers(change)
    convert_erasures(change)
