"""Reports: each makes tables, which the pages, the API and the workbook all show."""

from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.module_loading import import_string

if TYPE_CHECKING:
    from employment.reports.base import Report


def report_kinds() -> "dict[str, type[Report]]":
    return {name: import_string(path) for name, path in settings.REPORTS.items()}
