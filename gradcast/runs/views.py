from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from gradcast.accounts.access import account_of, for_admins
from gradcast.errors import RefusalError
from gradcast.paging import page_of
from gradcast.runs import queue
from gradcast.runs.models import Run, RunState


def _run(request: HttpRequest, pk: int) -> Run:
    return get_object_or_404(Run.objects.visible_to(account_of(request)), pk=pk)


def _moving_on(request: HttpRequest, run: Run) -> str:
    """Where a run that has ended leads. One with no result to show says that it is done."""
    if run.state == RunState.SUCCEEDED and not run.result:
        messages.success(request, gettext("Finished: %(title)s.") % {"title": run.title})
    return run.result_url


@for_admins
def run_list(request: HttpRequest) -> HttpResponse:
    runs = Run.objects.visible_to(account_of(request))
    page = page_of(request, runs.select_related("owner").order_by("-pk"))
    context = {"page": page, "any_active": any(run.is_active for run in page)}
    return render(request, "runs/list.html", context)


@for_admins
def run_detail(request: HttpRequest, pk: int) -> HttpResponse:
    run = _run(request, pk)
    if run.state == RunState.SUCCEEDED and "follow" in request.GET:
        return redirect(_moving_on(request, run))
    return render(request, "runs/detail.html", {"run": run})


@for_admins
def run_progress(request: HttpRequest, pk: int) -> HttpResponse:
    """The panel that a waiting page polls. When the run ends it moves on to the result."""
    run = _run(request, pk)
    if run.is_active:
        return render(request, "runs/progress.html", {"run": run})
    return HttpResponseClientRedirect(_moving_on(request, run))


@require_POST
@for_admins
def cancel_run(request: HttpRequest, pk: int) -> HttpResponse:
    run = _run(request, pk)
    try:
        queue.cancel(run)
    except RefusalError as refusal:
        messages.warning(request, str(refusal))
    return redirect(run)


def follow(run: Run) -> HttpResponse:
    """Send the user to watch a run, and from there to what it made."""
    return redirect(f"{run.get_absolute_url()}?follow")
