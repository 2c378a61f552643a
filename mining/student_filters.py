"""Choosing and ordering students, for the list of students and for Monday's list."""

from datetime import date, timedelta

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import ProhibitNullCharactersValidator
from django.db.models import Q
from django.http import Http404, QueryDict
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from employment.reports import report_kinds
from employment.reports.base import Keys
from employment.reports.forms import ScopeForm
from employment.review import waiting
from gradcast.accounts.models import Account, Role
from graduates.cohort_choice import CohortForm, in_cohort
from graduates.models import Cohort
from graduates.models.students import LONGEST_SEARCH, CohortQuerySet, matching
from mining.models import Listing, ListingQuerySet
from mining.urgency import urgency
from mining.wording import Wording

LONG_WITHOUT_CONTACT = timedelta(weeks=4)
_NOBODY = 0


def end_of_week() -> date:
    today = timezone.localdate()
    return today + timedelta(days=6 - today.weekday())


# These are tests of a Listing.


def is_provisional() -> Q:
    return Q(placed=False, cohort_id__in=Cohort.objects.open().years())


def is_open() -> Q:
    # Of those below SETTLED, a student without a mark has no outcome. The rest are unplaced.
    is_not_final = Q(placed=None) | Q(cohort_id__in=Cohort.objects.open().years())
    return Q(rank__lt=Listing.SETTLED) & is_not_final


def long_uncontacted() -> Q:
    since = timezone.localdate() - LONG_WITHOUT_CONTACT
    return Q(case__last_contact_on=None) | Q(case__last_contact_on__lte=since)


def needs_help() -> Q:
    """A student who has signed is not flagged while the outcome waits for approval."""
    signed = waiting().filter(says_placed=True).values("student")
    return Q(is_counted=True) & is_open() & ~Q(pk__in=signed)


class StudentFilter(CohortForm):
    """What both lists can be filtered by."""

    page_size = 50
    q = forms.CharField(label=_("Search"), required=False, max_length=LONGEST_SEARCH)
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
            accounts, nobody = Account.objects.filter(pk__in=account.caseload_ids), []
        choices = [*nobody, *accounts.values_list("pk", "username")]
        self.add_choice("counsellor", gettext("Counsellor"), gettext("Any counsellor"), choices)

    def listed(self) -> ListingQuerySet:
        """In a total order."""
        if not self.is_valid():
            return Listing.objects.none().order_by("pk")
        chosen = self.cleaned_data
        rows = Listing.objects.visible_to(self.account).filter(
            in_cohort(chosen["cohort"]),
            matching(chosen["q"]),
            **{
                f"{name}_id": chosen[name]
                for name in ("college", "major", "counsellor")
                if chosen[name]
            },
        )
        if chosen["counsellor"] == _NOBODY:
            inactive = Account.objects.filter(is_active=False).values_list("pk", flat=True)
            rows = rows.filter(Q(counsellor_id=None) | Q(counsellor_id__in=list(inactive)))
        by_contact = {
            "never": Q(case__last_contact_on=None),
            "long": long_uncontacted(),
            "due": Q(case__next_step_on__lte=end_of_week()),
        }
        return self.narrowed(rows.filter(by_contact.get(chosen["contact"], Q())))

    def narrowed(self, rows: ListingQuerySet) -> ListingQuerySet:
        raise NotImplementedError

    def shown_fields(self) -> list[forms.BoundField]:
        whom = ["cohort", "college", "major", "counsellor"]
        return self.fields_with_a_choice([*whom, "outcome", "predicted", "contact", "sort"])


class WeekFilter(StudentFilter):
    page_size = 25

    def narrowed(self, rows: ListingQuerySet) -> ListingQuerySet:
        first = urgency(self.wording, timezone.localdate()).desc()
        return rows.filter(needs_help()).order_by(first, "pk")


class ListFilter(StudentFilter):
    outcome = forms.ChoiceField(
        label=_("Outcome"),
        choices=[
            ("", _("Any outcome")),
            ("open", _("Still open")),
            ("unplaced", _("Reported unplaced")),
            ("pending", _("Waiting for approval")),
            ("settled", _("Settled")),
            ("late", _("May graduate late")),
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

    def narrowed(self, rows: ListingQuerySet) -> ListingQuerySet:
        chosen = self.cleaned_data
        if chosen["behind"]:
            rows = rows.filter(pk__in=self._behind_figure())
        if chosen["outcome"] or not (chosen["q"] or chosen["behind"]):
            rows = rows.filter(is_counted=chosen["outcome"] != "left")
        by_outcome = {
            "open": is_open,
            "unplaced": is_provisional,
            "pending": lambda: Q(pk__in=waiting().values("student")),
            "late": lambda: Q(late_risk__isnull=False),
            "settled": lambda: ~is_open(),
        }
        rows = rows.filter(by_outcome.get(chosen["outcome"], Q)())
        if chosen["predicted"]:
            rows = rows.filter(is_open(), predicted=chosen["predicted"])
        by_risk = "-late_risk" if chosen["outcome"] == "late" else "rank"
        return rows.order_by({"name": "name", "id": "number"}.get(chosen["sort"], by_risk), "pk")

    def _behind_figure(self) -> Keys:
        query = QueryDict(self.cleaned_data["behind"])
        try:
            kind = report_kinds()[query.get("report", "")]
            form = ScopeForm(query, self.account, kind)
            # A cohort in which the account has nobody must not become another.
            if not form.is_valid() or form.data["cohort"] != query.get("cohort"):
                return self.reach.none().values("pk")
            self.figure_scope = f"{kind.title} · {form.scope().description}"
            where = QueryDict(self.cleaned_data["where"]).dict()
            ProhibitNullCharactersValidator()("".join(where.values()))
            return kind(form.scope()).students(where)
        except (KeyError, ValueError, OverflowError, ValidationError):
            raise Http404 from None
