"""A student's own page. It needs no account, and shows no forecast and nobody else."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from employment.models import Source
from gradcast.pages import too_many
from gradcast.rate_limits import seconds_to_wait
from graduates.personal_data import as_download
from mining.curriculum.nearest import advice_of, nearest
from postings import own_page, recommending
from postings.links import link_of
from postings.models import Link, Posting, Reaction, Wishes
from postings.views.searching import search_words

_SHOWN, _REQUESTS_IN_A_MINUTE = 20, 120
OwnView = Callable[..., HttpResponse]


def by_link(view: OwnView) -> OwnView:
    """Gives the view a working link in place of its token."""

    @login_not_required
    @wraps(view)
    def checked(request: HttpRequest, token: str, **arguments: Any) -> HttpResponse:
        if link := link_of(token):
            vars(request)["start_url"] = link.get_absolute_url()
            if wait := seconds_to_wait(f"link {link.pk}", _REQUESTS_IN_A_MINUTE, 60):
                return too_many(request, gettext("That was too fast. Wait a minute."), wait)
            # Someone of the office who looks at the page has not opened it for the student.
            if not request.user.is_authenticated:
                own_page.note_opened(link)
            response = view(request, link, **arguments)
        else:
            response = render(request, "own_page/no_link.html", status=404)
        response["X-Robots-Tag"] = "noindex"
        return response

    return checked


def _show(request: HttpRequest, link: Link, name: str, **context: Any) -> HttpResponse:
    context |= {"student": link.student, "link": link, "token": link.token, "tab": name}
    return render(request, f"own_page/{name}.html", context)


def _posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


@by_link
def jobs(request: HttpRequest, link: Link) -> HttpResponse:
    student = link.student
    if words := search_words(request):
        found = recommending.with_marks(recommending.search(words, 2 * _SHOWN), student)
        if found and not request.user.is_authenticated:
            own_page.remember_search(student, words)
        return _show(request, link, "jobs", words=words, found=found)
    sent = recommending.marked_offers(student, "-sent_at", sent_at__isnull=False, reaction="")
    recommended = recommending.recommend(student, _SHOWN)
    return _show(
        request,
        link,
        "jobs",
        sent=[each for each in sent if each.posting.is_open],
        recommended=recommended,
        newest=[] if recommended else recommending.newest(student, _SHOWN),
        is_asked=student.invitations.running().filter(answered_on=None).exists(),
    )


@by_link
def saved(request: HttpRequest, link: Link) -> HttpResponse:
    lists = {
        reaction: recommending.marked_offers(link.student, "-reacted_at", reaction=reaction)
        for reaction in Reaction.values
    }
    return _show(request, link, "saved", **lists)


def _posting_for(link: Link, pk: int) -> Posting:
    posting = get_object_or_404(Posting.objects.to_show(), pk=pk)
    if not (posting.is_open or link.student.job_marks.filter(posting=posting).exists()):
        raise Http404
    return posting


@by_link
def job(request: HttpRequest, link: Link, pk: int) -> HttpResponse:
    [offer] = recommending.offers_of([_posting_for(link, pk)], link.student)
    return _show(request, link, "job", offer=offer)


@by_link
@require_POST
def react(request: HttpRequest, link: Link, pk: int) -> HttpResponse:
    reaction, posting = request.POST.get("reaction"), _posting_for(link, pk)
    if reaction is None or reaction not in ["", *Reaction.values]:
        raise BadRequest(gettext("The request is not valid."))
    own_page.react(link.student, posting, reaction)
    if getattr(request, "htmx", False):
        [offer] = recommending.offers_of([posting], link.student)
        return _show(request, link, "reactions", offer=offer, is_answer=True)
    back = request.headers.get("Referer", "")
    return redirect(back if url_has_allowed_host_and_scheme(back, request.get_host()) else link)


@by_link
def wishes(request: HttpRequest, link: Link) -> HttpResponse:
    stated = Wishes.objects.filter(student=link.student).first() or Wishes(student=link.student)
    form = own_page.WishesForm(_posted(request), instance=stated)
    if not form.is_valid():
        return _show(request, link, "wishes", form=form)
    Wishes.objects.update_or_create(form.cleaned_data, student=link.student)
    messages.success(request, gettext("Saved."))
    return redirect(link)


@by_link
def courses(request: HttpRequest, link: Link) -> HttpResponse:
    advice = advice_of(link.student)
    gaps = nearest(link.student, advice)[1] if advice else []
    return _show(request, link, "courses", gaps=gaps)


@by_link
def outcome(request: HttpRequest, link: Link) -> HttpResponse:
    form = own_page.OwnOutcome(_posted(request), link.student)
    if form.is_valid():
        messages.success(request, form.apply())
        return redirect(request.path)
    last = link.student.submissions.filter(source=Source.STUDENT).order_by("pk").last()
    counted = link.student.outcomes.order_by("reported_on").last()
    if counted and counted.source != Source.STUDENT:
        counted.feedback = ""
    return _show(request, link, "outcome", form=form, last=last, counted=counted)


@by_link
def privacy(request: HttpRequest, link: Link) -> HttpResponse:
    form = own_page.ChoicesForm(_posted(request), link.student)
    if "forget" in request.POST:
        link.student.searches.all().delete()
    elif form.is_valid():
        form.save()
    else:
        searches = link.student.searches.order_by("-pk")
        return _show(request, link, "privacy", form=form, searches=searches)
    messages.success(request, gettext("Saved."))
    return redirect(request.path)


@by_link
def data(request: HttpRequest, link: Link) -> HttpResponse:
    return as_download(own_page.own_data(link.student))
