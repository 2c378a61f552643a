"""Writing to students' timelines."""

from collections.abc import Iterable

from django.utils import timezone

from gradcast.accounts.models import Account
from gradcast.audit import name_of
from graduates.models import Event


def record_event(students: Iterable[int], by: Account | None, what: str, note: str = "") -> None:
    facts = {"at": timezone.now(), "actor": name_of(by), "what": what, "note": note}
    Event.objects.bulk_create((Event(student_id=pk, **facts) for pk in students), batch_size=2_000)
