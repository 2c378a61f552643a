"""The log of changes, exports and reveals."""

from collections.abc import Iterable, Iterator

from django.db import models

from gradcast.accounts.models import Account
from gradcast.phrase_fields import PhraseField


class AuditEntry(models.Model):
    at = models.DateTimeField(auto_now_add=True)
    # A name, not a link, so that the entry outlives the account. Empty for the command line.
    actor = models.CharField(max_length=150, blank=True)
    # In English, marked with gettext_noop, and translated when it is shown.
    action = models.CharField(max_length=100, db_index=True)
    detail = PhraseField(blank=True)
    # The only place where an entry names a student, so that erasure can take the name out.
    student_number = models.CharField(max_length=64, blank=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.actor}: {self.action}"


# No account can have this name.
STUDENT_ACTOR = "(student)"


def the_student() -> Account:
    """Who acts through a student's own link. It is never stored, and has no role."""
    return Account(username=STUDENT_ACTOR)


def name_of(account: Account | None) -> str:
    return account.username if account else ""


def audit(
    account: Account | None, action: str, detail: str = "", *, students: Iterable[str] = ("",)
) -> None:
    """Log an act once, or once for each of the students whose IDs are given."""
    AuditEntry.objects.bulk_create(
        AuditEntry(actor=name_of(account), action=action, detail=detail, student_number=number)
        for number in students
    )


def logged_actions() -> Iterator[str]:
    """Each distinct action, by hopping along the index: the log itself may be very long."""
    actions = AuditEntry.objects.order_by("action").values_list("action", flat=True)
    action = actions.first()
    while action:
        yield action
        action = actions.filter(action__gt=action).first()
