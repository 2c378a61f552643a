from collections.abc import Collection

from django import forms
from django.http import QueryDict
from django.utils import formats
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from employment.reports.base import Report
from employment.reports.scope import Scope
from employment.snapshots import snapshots_for
from gradcast.accounts.models import Account
from gradcast.forms import DayField
from graduates.cohort_choice import CohortForm
from graduates.models import Cohort
from graduates.models.students import CohortQuerySet


class ScopeForm(CohortForm):
    """The choices above a report. It has only those that the report takes."""

    as_of = DayField(label=_("As of"), required=False)
    public = forms.BooleanField(label=_("For publication: hide small groups"), required=False)
    target = forms.FloatField(label=_("Target, %"), required=False, min_value=1, max_value=100)

    def __init__(self, query: QueryDict, account: Account, kind: type[Report]) -> None:
        self._kind = kind
        super().__init__(query, account)
        self.add_college_and_major()
        self._snapshots = snapshots_for(account).defer("names").in_bulk()
        frozen = [
            (pk, f"{each.name}, {formats.date_format(each.as_of)}")
            for pk, each in self._snapshots.items()
        ]
        self.add_choice("snapshot", gettext("Snapshot"), gettext("Live figures"), frozen)
        self._keep_only(kind.takes)

    def usual_cohort(self, query: QueryDict, cohorts: CohortQuerySet) -> Cohort | None:
        return self._kind.usual_cohort(cohorts)

    def shown_fields(self) -> list[forms.BoundField]:
        """A snapshot has its own cohort and date."""
        order = ["cohort", "college", "major", "snapshot", "as_of", "target", "public"]
        fixed = (
            {"cohort", "as_of"} if self.data.get("snapshot") and "snapshot" in self.fields else ()
        )
        return self.fields_with_a_choice([name for name in order if name not in fixed])

    def scope(self) -> Scope:
        """Call once the form is valid."""
        chosen = self.cleaned_data
        snapshot = self._snapshots.get(chosen.get("snapshot"))
        return Scope(
            account=self.account,
            cohort=chosen["cohort"],
            college=chosen["college"],
            major=chosen["major"],
            as_of=None if snapshot else chosen.get("as_of"),
            snapshot=snapshot,
            public=chosen.get("public", False),
            target=chosen.get("target") and chosen["target"] / 100,
        )

    def _keep_only(self, options: Collection[str]) -> None:
        for name in {"as_of", "public", "target", "snapshot"} - set(options):
            del self.fields[name]
