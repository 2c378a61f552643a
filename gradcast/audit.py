"""The log of acts that privacy rules say must leave a trace."""

from django.db import models

from gradcast.accounts.models import Account


class AuditEntry(models.Model):
    at = models.DateTimeField(auto_now_add=True)
    # A name, not a link, so that the entry outlives the account.
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=100)
    detail = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return f"{self.actor}: {self.action}"


def audit(account: Account | None, action: str, detail: str = "") -> None:
    actor = account.username if account else "(command line)"
    AuditEntry.objects.create(actor=actor, action=action, detail=detail)
