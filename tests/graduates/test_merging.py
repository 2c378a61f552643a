from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date

import pytest
from django.db import connection

from employment.counselling import log_contact
from employment.models import FrozenRow, Snapshot
from employment.snapshots import freezing_job
from gradcast.errors import RefusalError
from gradcast.importing import uploads
from graduates import merging
from graduates.models import Student
from tests.actions import THIS_YEAR, bring, finish_runs, student, undo
from tests.graduates.test_caseloads import dean_brings

pytestmark = pytest.mark.usefixtures("colleges")
REPORT = "student_id,destination,reported_on\nN3,{},2020-01-01"


def merge(cast, kept, duplicate):
    merging.merge_students(kept=student(kept), duplicate=student(duplicate), by=cast.admin.account)


def test_undo_after_a_merge_heeds_who_has_the_records_now(cast):
    bring("outcomes", REPORT.format(70))
    source = dean_brings(cast, "outcomes", REPORT.format(80))
    merge(cast, "N2", "N3")
    uploads.start(source, uploads.undo_job(source), cast.dean.account)
    assert "left your colleges" in finish_runs()[0].error
    assert student("N2").summary.placed is True
    undo(source)
    assert student("N2").summary.placed is False


def test_a_snapshot_s_row_follows_the_kept_student(cast):
    snapshot = Snapshot.objects.create(name="Now", cohort=THIS_YEAR, as_of=date.today())
    freezing_job(snapshot).run_here()
    merge(cast, "N1", "N3")
    assert FrozenRow.objects.filter(student=student("N1")).count() == 2


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time.")
def test_a_contact_that_is_logged_during_a_merge_is_refused_and_not_lost(cast, monkeypatch):
    def log():
        try:
            theirs = Student.objects.filter(number="N3")
            log_contact(
                students=theirs, on=date.today(), channel="call", note="", by=cast.owner.account
            )
        finally:
            connection.close()

    logging = []
    with ThreadPoolExecutor() as pool:

        def meanwhile(*_):
            logging.append(pool.submit(log))
            wait(logging, timeout=1)

        monkeypatch.setattr(merging, "_fill_blanks", meanwhile)
        merge(cast, "N1", "N3")
    with pytest.raises(RefusalError, match="merged"):
        logging[0].result()
