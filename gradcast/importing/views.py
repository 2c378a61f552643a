import io
from collections.abc import Callable
from pathlib import PurePath

from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_noop, pgettext_lazy
from django.views.decorators.http import require_POST

from gradcast.accounts.access import account_of, for_admins
from gradcast.audit import audit
from gradcast.encryption import decrypt
from gradcast.errors import RefusalError
from gradcast.importing import downloads, uploads
from gradcast.importing.declaration import all_importers, importer_for
from gradcast.importing.forms import OptionsForm, UploadForm
from gradcast.importing.models import COUNTS, Import
from gradcast.importing.options import LEAVE_OUT, Options
from gradcast.paging import page_of
from gradcast.runs.queue import Job
from gradcast.sheets.writing import download

_COUNT_LABELS = {
    "new": pgettext_lazy("rows", "New"),
    "changed": pgettext_lazy("rows", "Changed"),
    "unchanged": pgettext_lazy("rows", "Unchanged"),
    "bad": pgettext_lazy("rows", "Bad"),
}


def _imports(request: HttpRequest) -> QuerySet[Import]:
    return Import.objects.visible_to(account_of(request)).select_related("owner", "run")


def _source(request: HttpRequest, pk: int) -> Import:
    return get_object_or_404(_imports(request), pk=pk)


@for_admins
def import_list(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            source = uploads.receive(
                kind=form.cleaned_data["kind"],
                file_name=file.name,
                data=file.read(),
                options=Options(accept_new=form.cleaned_data["accept_new"]),
                owner=account_of(request),
            )
            return _start(request, source, lambda: uploads.import_job(source, apply=False))
        except RefusalError as refusal:
            form.add_error("file", str(refusal))
    imports = _imports(request).defer("report").order_by("-pk")
    context = {"form": form, "importers": all_importers(), "page": page_of(request, imports)}
    return render(request, "imports/list.html", context)


@for_admins
def import_detail(request: HttpRequest, pk: int) -> HttpResponse:
    source = _source(request, pk)
    columns = source.report.get("columns", [])
    obstacles = [*source.report.get("faults", []), *source.report.get("questions", {}).values()]
    context = {
        "source": source,
        "report": source.report,
        "form": OptionsForm(source),
        "obstacles": obstacles,
        "counts": [(_COUNT_LABELS[name], source.counts.get(name)) for name in COUNTS],
        "left_out": [column["header"] for column in columns if column["field"] == LEAVE_OUT],
        "problems": page_of(request, source.report.get("problems", [])),
    }
    return render(request, "imports/detail.html", context)


@require_POST
@for_admins
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    """Apply what was previewed. Changed decisions are previewed first, whichever was pressed."""
    source = _source(request, pk)
    form = OptionsForm(source, request.POST)
    if not form.is_valid():
        messages.warning(request, gettext("Those choices are not possible for this file."))
        return redirect(source)
    options = form.options()
    apply = "apply" in request.POST and options == Options(**source.options)
    if "apply" in request.POST and not apply:
        messages.info(
            request, gettext("You changed how the file is read, so it is checked again first.")
        )
    return _start(request, source, lambda: uploads.import_job(source, apply=apply), options)


@require_POST
@for_admins
def undo_import(request: HttpRequest, pk: int) -> HttpResponse:
    source = _source(request, pk)
    return _start(request, source, lambda: uploads.undo_job(source))


def _start(
    request: HttpRequest, source: Import, job: Callable[[], Job], options: Options | None = None
) -> HttpResponse:
    try:
        uploads.start(source, job(), account_of(request), options)
    except RefusalError as refusal:
        messages.warning(request, str(refusal))
    return redirect(source)


@for_admins
def original_file(request: HttpRequest, pk: int) -> FileResponse:
    source = _source(request, pk)
    content = io.BytesIO(decrypt(source.stored_file().content))
    audit(account_of(request), gettext_noop("Downloaded an imported file"), source.audit_name)
    return FileResponse(content, as_attachment=True, filename=source.file_name)


@for_admins
def bad_rows(request: HttpRequest, pk: int) -> FileResponse:
    source = _source(request, pk)
    sheet = downloads.bad_rows_sheet(source, account_of(request))
    return download(f"{PurePath(source.file_name).stem}-to-correct", "xlsx", sheet)


@for_admins
def template(request: HttpRequest, kind: str) -> FileResponse:
    if kind not in settings.IMPORTERS:
        raise Http404
    return downloads.template_download(importer_for(kind, account_of(request)))


@for_admins
def export(request: HttpRequest, kind: str) -> HttpResponseBase:
    if kind not in settings.IMPORTERS:
        raise Http404
    year = request.GET.get("cohort", "")
    cohort = int(year) if year.isdecimal() and len(year) == 4 else None
    try:
        file_type = request.GET.get("file_type", "xlsx")
        sheet = downloads.export_sheet(
            kind, cohort, account_of(request), translated=file_type != "csv"
        )
        return download(kind, file_type, sheet)
    except RefusalError as refusal:
        messages.warning(request, str(refusal))
        return redirect("imports")
