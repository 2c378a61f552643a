"""Choosing and ordering students, for the list of students and for Monday's list."""

from datetime import timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import ProhibitNullCharactersValidator
from django.db.models import Case, F, FilteredRelation, Q, When
from django.http import Http404, QueryDict
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from employment.open_outcomes import outcome_is_open, provisional
from employment.reports import report_kinds
from employment.reports.forms import ScopeForm
from employment.review import waiting
from gradcast.accounts.models import Account, Role
from graduates.caseloads import NO_COUNSELLOR
from graduates.cohort_choice import CohortForm
from graduates.models import Cohort, Share
from graduates.models.students import COUNTED_STANDINGS, CohortQuerySet, StudentQuerySet
from mining.models import DEFAULT_STUDY
from mining.urgency import urgency
from mining.wording import Wording

LONG_WITHOUT_CONTACT = timedelta(weeks=4)
_NOBODY = 0


def step_is_due() -> Q:
    """By the end of this week."""
    today = timezone.localdate()
    return Q(case__next_step_on__lte=today + timedelta(days=6 - today.weekday()))


def long_uncontacted() -> Q:
    since = timezone.localdate() - LONG_WITHOUT_CONTACT
    return Q(case__last_contact_on=None) | Q(case__last_contact_on__lte=since)


def needs_help() -> Q:
    """A student who has signed is not flagged while the outcome waits for approval."""
    return outcome_is_open() & ~Q(pk__in=waiting().filter(says_placed=True).values("student"))


class StudentFilter(CohortForm):
    """What both lists can be filtered by."""

    q = forms.CharField(label=_("Search"), required=False, max_length=200)
    contact = forms.ChoiceField(
        label=_("Contact"),
        choices=[
            ("", _("Any contact")),
            ("never", _("Never reached")),
            ("long", _("Not for four weeks")),
            ("due", _("Follow-up due")),
        ],
        required=False,
    )

    def __init__(self, query: QueryDict, account: Account, wording: Wording | None) -> None:
        super().__init__(query, account)
        self.wording = wording
        self.add_college_and_major()
        accounts, nobody = Account.objects.counselling(), [(_NOBODY, gettext("No counsellor"))]
        if account.role == Role.COUNSELLOR:
            accounts, nobody = Account.objects.filter(pk__in=Share.caseloads_of(account)), []
        choices = [*nobody, *accounts.values_list("pk", "username")]
        self.add_choice("counsellor", gettext("Counsellor"), gettext("Any counsellor"), choices)

    def students(self) -> StudentQuerySet:
        """In a total order."""
        if not self.is_valid():
            return self.reach.none().order_by("pk")
        chosen = self.cleaned_data
        students = super().students().search(chosen["q"])
        students = students.filter(**{k: chosen[k] for k in ("college", "major") if chosen[k]})
        if (counsellor := chosen["counsellor"]) is not None:
            students = students.filter(Q(counsellor=counsellor) if counsellor else NO_COUNSELLOR)
        by_contact = {
            "never": Q(case__last_contact_on=None),
            "long": long_uncontacted(),
            "due": step_is_due(),
        }
        is_current = Q(forecasts__study=DEFAULT_STUDY, forecasts__withdrawn_at=None)
        students = students.filter(by_contact.get(chosen["contact"], Q())).annotate(
            current=FilteredRelation("forecasts", condition=is_current)
        )
        return self.narrowed(students)

    def narrowed(self, students: StudentQuerySet) -> StudentQuerySet:
        raise NotImplementedError

    def shown_fields(self) -> list[forms.BoundField]:
        whom = ["cohort", "college", "major", "counsellor"]
        return self.fields_with_a_choice([*whom, "outcome", "predicted", "contact", "sort"])


class WeekFilter(StudentFilter):
    def narrowed(self, students: StudentQuerySet) -> StudentQuerySet:
        first = urgency(self.wording, timezone.localdate()).desc()
        return students.counted().filter(needs_help()).order_by(first, "pk")


class ListFilter(StudentFilter):
    outcome = forms.ChoiceField(
        label=_("Outcome"),
        choices=[
            ("", _("Any outcome")),
            ("open", _("Still open")),
            ("unplaced", _("Reported unplaced")),
            ("pending", _("Waiting for approval")),
            ("settled", _("Settled")),
            ("left", _("Deferred or withdrawn")),
        ],
        required=False,
    )
    sort = forms.ChoiceField(
        label=_("Order"),
        choices=[("risk", _("By risk")), ("name", _("By name")), ("id", _("By student ID"))],
        required=False,
    )
    # A report's figure: the report and its scope, the figure's place in it, and what it is called.
    behind = forms.CharField(required=False, widget=forms.HiddenInput)
    where = forms.CharField(required=False, widget=forms.HiddenInput)
    title = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, query: QueryDict, account: Account, wording: Wording | None) -> None:
        super().__init__(query, account, wording)
        classes = [(each.code, each.name) for each in wording.classes] if wording else []
        self.fields["predicted"] = forms.ChoiceField(
            label=gettext("Forecast"),
            choices=[("", gettext("Any forecast")), *classes],
            required=False,
        )
        self.figure_scope = ""

    def usual_cohort(self, query: QueryDict, cohorts: CohortQuerySet) -> Cohort | None:
        # A search looks everywhere, unless it says where. A report has said so itself.
        return None if query.get("q") or query.get("behind") else cohorts.graduating()

    def narrowed(self, students: StudentQuerySet) -> StudentQuerySet:
        chosen = self.cleaned_data
        if chosen["behind"]:
            students = students.filter(pk__in=self._behind_figure().values("pk"))
        if chosen["outcome"] == "left":
            students = students.exclude(standing__in=COUNTED_STANDINGS)
        elif chosen["outcome"] or not (chosen["q"] or chosen["behind"]):
            students = students.counted()
        by_outcome = {
            "open": outcome_is_open(),
            "unplaced": provisional(),
            "pending": Q(pk__in=waiting().values("student")),
            "settled": ~outcome_is_open(),
        }
        students = students.filter(by_outcome.get(chosen["outcome"], Q()))
        if chosen["predicted"]:
            students = students.filter(outcome_is_open(), Q(current__predicted=chosen["predicted"]))
        by_risk = [
            Case(When(outcome_is_open(), then=0), default=1),
            F("current__risk").desc(nulls_last=True),
        ]
        order: dict[str, list[Any]] = {"name": ["name"], "id": []}
        return students.order_by(*order.get(chosen["sort"], by_risk), "number")

    def _behind_figure(self) -> StudentQuerySet:
        query = QueryDict(self.cleaned_data["behind"])
        try:
            kind = report_kinds()[query.get("report", "")]
            form = ScopeForm(query, self.account, kind)
            # A cohort in which the account has nobody must not become another.
            if not form.is_valid() or form.data["cohort"] != query.get("cohort"):
                return self.reach.none()
            self.figure_scope = f"{kind.title} · {form.scope().description}"
            where = QueryDict(self.cleaned_data["where"]).dict()
            ProhibitNullCharactersValidator()("".join(where.values()))
            return kind(form.scope()).students(where)
        except (KeyError, ValueError, OverflowError, ValidationError):
            raise Http404 from None
