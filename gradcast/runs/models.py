from datetime import datetime, timedelta
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from gradcast.accounts.models import Account
from gradcast.phrase_fields import PhraseField


class OwnedQuerySet(models.QuerySet[Any]):
    def visible_to(self, account: Account) -> Self:
        """An admin of some colleges sees what they began since they have had just those."""
        if account.is_full_admin:
            return self
        return self.filter(owner=account, created_at__gte=account.limited_at)


class RunState(models.TextChoices):
    QUEUED = "queued", _("Waiting")
    RUNNING = "running", _("Running")
    SUCCEEDED = "succeeded", _("Done")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


ACTIVE_STATES = (RunState.QUEUED, RunState.RUNNING)


class Run(models.Model):
    """One piece of background work. `job` names a function that takes a Work and `arguments`."""

    job = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    title = PhraseField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    # Of whoever started it. The job speaks it.
    language = models.CharField(max_length=10, default=settings.LANGUAGE_CODE)

    state = models.CharField(max_length=20, choices=RunState, default=RunState.QUEUED)
    progress = models.FloatField(default=0)
    step = PhraseField(blank=True)
    result = models.JSONField(default=dict)
    error = PhraseField(blank=True)
    cancel_requested = models.BooleanField(default=False)

    attempts = models.PositiveSmallIntegerField(default=0)
    max_attempts = models.PositiveSmallIntegerField(default=3)
    pieces_by_others = models.PositiveIntegerField(
        default=0, help_text="How many of its folds other workers fitted."
    )
    # While running, when the worker is taken for dead; while queued, when to wake one again.
    lease_until = models.DateTimeField()

    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    objects = OwnedQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["state", "lease_until"])]
        constraints = [
            models.CheckConstraint(name="run_state", condition=models.Q(state__in=RunState.values))
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def result_url(self) -> str:
        """The page of what the run worked on. A result's key is the name of that page's URL."""
        # A page that takes no key goes first: PostgreSQL keeps no order among a result's keys.
        for name, pk in sorted(self.result.items(), key=lambda pair: bool(pair[1])):
            return reverse(name, args=[pk] if pk else [])
        return reverse("home") if self.state == RunState.SUCCEEDED else self.get_absolute_url()

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def has_waited_long(self) -> bool:
        return self.state == RunState.QUEUED and timezone.now() - self.created_at > timedelta(
            seconds=15
        )

    @property
    def seconds(self) -> float | None:
        if self.started_at and self.ended_at:
            return (self.ended_at - self.started_at).total_seconds()
        return None


class Parcel(models.Model):
    """What another worker needs to help with a run, encrypted. See gradcast.runs.sharing."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=200)
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.kind


class Piece(models.Model):
    parcel = models.ForeignKey(Parcel, models.CASCADE, related_name="pieces")
    number = models.PositiveIntegerField()
    is_taken = models.BooleanField(default=False)
    result = models.BinaryField(null=True)

    def __str__(self) -> str:
        return str(self.number)


def fresh_lease() -> datetime:
    return timezone.now() + timedelta(seconds=settings.RUN_LEASE_SECONDS)
