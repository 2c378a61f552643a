"""Receiving a file, and starting the runs that work on it."""

from dataclasses import asdict

from django.db import transaction
from django.utils.translation import gettext_noop

from gradcast.accounts.models import Account
from gradcast.encryption import check_key, encrypt
from gradcast.errors import RefusalError
from gradcast.importing.models import Import, ImportFile, ImportState
from gradcast.importing.options import Options
from gradcast.phrases import Phrase
from gradcast.runs.execution import Listener
from gradcast.runs.models import Run
from gradcast.runs.queue import Job
from gradcast.sheets.limits import check_size


def sealed(data: bytes) -> bytes:
    """An upload as it is stored, unless it is too large or this process has the wrong key."""
    check_size(len(data))
    check_key()
    return encrypt(data)


@transaction.atomic
def receive(
    *, kind: str, file_name: str, data: bytes, options: Options, owner: Account | None = None
) -> Import:
    content = sealed(data)
    source = Import.objects.create(
        kind=kind, file_name=file_name[-255:], size=len(data), owner=owner, options=asdict(options)
    )
    ImportFile.objects.create(source=source, content=content)
    return source


def import_job(source: Import, *, apply: bool) -> Job:
    if not source.is_pending:
        raise RefusalError(Phrase("This import has already been applied."))
    title = _title(
        gettext_noop("Import %(file)s (%(kind)s)")
        if apply
        else gettext_noop("Check %(file)s (%(kind)s)"),
        source,
    )
    return Job(
        "gradcast.importing.pipeline.process", title, {"import_id": source.pk, "apply": apply}
    )


def undo_job(source: Import) -> Job:
    if source.state != ImportState.APPLIED:
        raise RefusalError(Phrase("Only an import that is applied can be undone."))
    title = _title(gettext_noop("Undo %(file)s (%(kind)s)"), source)
    return Job("gradcast.importing.pipeline.undo", title, {"import_id": source.pk})


def _title(template: str, source: Import) -> str:
    return Phrase(template, file=source.file_name, kind=source.kind_name)


@transaction.atomic
def start(source: Import, job: Job, owner: Account, options: Options | None = None) -> Run:
    """Hand a job on this import to a worker, unless one is at it already."""
    locked = Import.objects.select_for_update().defer("report").get(pk=source.pk)
    if locked.is_busy:
        raise RefusalError(
            Phrase("This import is being worked on. Wait for that to end, or cancel it.")
        )
    source.run = job.enqueue(owner)
    source.options = asdict(options) if options else locked.options
    source.save(update_fields=["run", "options"])
    return source.run


def run_here(source: Import, job: Job, listener: Listener | None = None) -> None:
    """Execute a job on this import in this process. Raises RefusalError if it is refused."""
    this = Import.objects.filter(pk=source.pk)
    try:
        job.run_here(listener, on_start=lambda run: this.update(run=run))
    finally:
        source.refresh_from_db()
