"""Doing an action for one student, or for a selection from a list."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext, ngettext

from employment.actions import LogContact, RecordOutcome, SetNextStep
from gradcast.accounts.access import account_of, for_counselling, for_office
from gradcast.accounts.models import Account
from gradcast.dialogs import answer_form
from gradcast.errors import RefusalError
from gradcast.forms import keys_in
from graduates import roster_actions
from graduates.actions import Action
from graduates.models import Student
from mining.disagreeing import Disagree
from mining.models import Listing, TrainedModel
from mining.views.lists import FILTERS, export_list
from mining.wording import Wording

ACTIONS: dict[str, type[Action]] = {
    "contact": LogContact,
    "next-step": SetNextStep,
    "outcome": RecordOutcome,
    "disagree": Disagree,
    "opt-out": roster_actions.OptOut,
    "assign": roster_actions.Assign,
    "standing": roster_actions.SetStanding,
    "change-id": roster_actions.ChangeNumber,
    "merge": roster_actions.Merge,
    "reveal": roster_actions.Reveal,
    "erase": roster_actions.Erase,
}


def _allowed(name: str, account: Account) -> type[Action]:
    if name not in ACTIONS:
        raise Http404
    if not getattr(account, ACTIONS[name].right):
        raise PermissionDenied
    return ACTIONS[name]


def _posted(request: HttpRequest) -> object:
    return request.POST if request.method == "POST" else None


@for_counselling
def act(request: HttpRequest, pk: int, action: str) -> HttpResponseBase:
    account = account_of(request)
    kind, students = _allowed(action, account), Student.objects.visible_to(account).filter(pk=pk)
    student = get_object_or_404(students)
    form = kind(_posted(request), students, account, student)
    return answer_form(request, form, kind.apply, about=student, back=student.get_absolute_url())


@for_office
def act_together(request: HttpRequest, name: str) -> HttpResponseBase:
    """The address says what to do, and to whom: those ticked, or all that the filters match."""
    if name not in FILTERS:
        raise Http404
    account, action = account_of(request), request.GET.get("action", "export")
    model = TrainedModel.objects.light().published()
    wording = Wording(model) if model else None
    if "everyone" in request.GET:
        students = FILTERS[name](request.GET, account, wording).listed()
    else:
        ticked = keys_in(request.GET.getlist("chosen"))
        students = Listing.objects.visible_to(account).filter(pk__among=ticked).order_by("number")
    if action == "export":
        return export_list(request, students, wording, "xlsx")

    kind = _allowed(action, account)
    if not kind.takes_many:
        raise Http404
    # Settled first, since the action itself may change whom the filters match.
    keys = list(students.order_by().values_list("pk", flat=True))
    if not keys:
        raise RefusalError(gettext("Tick at least one student."))
    form = kind(_posted(request), Student.objects.visible_to(account).among(keys), account)
    about = ngettext("%(count)s student", "%(count)s students", len(keys))
    about %= {"count": f"{len(keys):,}"}
    return answer_form(request, form, kind.apply, about=about, back=reverse(name))
