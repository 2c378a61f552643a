"""An import that starts again must not overwrite a later one."""

from datetime import timedelta

import pytest
from django.utils import timezone

from gradcast.errors import RefusalError
from gradcast.importing import pipeline, uploads
from gradcast.importing.options import Options
from gradcast.runs.execution import claim_and_execute
from gradcast.runs.models import Run
from tests.actions import bring, finish_runs, student


def accept(cast, name, *, apply=True):
    data = f"student_id,name\nS1,{name}".encode()
    source = uploads.receive(kind="graduates", file_name="file", data=data, options=Options())
    return uploads.start(source, uploads.import_job(source, apply=apply), cast.admin.account)


def lose_the_worker_of(run):
    soon = timezone.now() + timedelta(seconds=0.3)
    Run.objects.filter(pk=run.pk).update(state="running", attempts=1, lease_until=soon)


def states(*runs):
    return [Run.objects.get(pk=run.pk).state for run in runs]


# "Ann" is what is stored already, so that the later import leaves no trace of having set it.
@pytest.mark.parametrize("newer", ["Ann", "Anne"])
def test_newer_values_win_although_the_earlier_import_s_worker_died(cast, newer):
    bring("graduates", "student_id,name\nS1,Ann")
    earlier, later = accept(cast, "Older"), accept(cast, newer)
    lose_the_worker_of(earlier)
    claim_and_execute(later.pk)
    assert states(earlier, later) == ["succeeded", "succeeded"]
    assert student("S1").name == newer


def test_an_undo_that_starts_again_takes_nothing_from_a_later_command(cast):
    first = bring("graduates", "student_id,name\nS1,Ann")
    undoing = uploads.start(first, uploads.undo_job(first), cast.admin.account)
    lose_the_worker_of(undoing)
    bring("graduates", "student_id,name\nS1,Ann")
    assert (states(undoing), student("S1").name) == (["succeeded"], "Ann")


def test_a_preview_neither_waits_nor_is_waited_for(cast):
    preview, applying = accept(cast, "A", apply=False), accept(cast, "B")
    claim_and_execute(accept(cast, "C", apply=False).pk)
    assert states(applying) == ["queued"]
    claim_and_execute(applying.pk)
    assert states(preview, applying) == ["queued", "succeeded"]


def test_interrupting_a_command_leaves_the_earlier_import_to_a_worker(cast, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    accept(cast, "Older")
    source = uploads.receive(kind="graduates", file_name="f", data=b"id\nS1", options=Options())
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "read_table", interrupt)
        with pytest.raises(RefusalError, match="cancelled"):
            uploads.run_here(source, uploads.import_job(source, apply=True))
    finish_runs()
    assert student("S1").name == "Older"
