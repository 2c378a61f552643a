from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from employment.models import Employer
from graduates.views.merging import MergingList


class EmployerList(MergingList):
    model = Employer
    title = _("Employers")
    used_by = ("outcomes", pgettext_lazy("number of records", "Outcomes"))

    def records(self) -> QuerySet[Employer]:
        return Employer.objects.select_related("type", "size")

    def facts(self, record: Employer) -> list[Any]:
        return [record.type, record.size, record.industry]
