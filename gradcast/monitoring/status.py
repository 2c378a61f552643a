"""How the background work stands, for the page and the metrics alike."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Min, QuerySet
from django.utils import timezone

from gradcast.monitoring.signs import SCHEDULER, Sign
from gradcast.runs.models import Run, RunState


@dataclass
class Status:
    workers: list[Sign]
    scheduler: Sign | None
    broker_is_up: bool
    # By state, of all that are stored.
    runs: dict[str, int]
    longest_wait: float

    @property
    def working(self) -> int:
        return sum(each.is_recent for each in self.workers)

    @property
    def is_scheduled(self) -> bool:
        return bool(self.scheduler and self.scheduler.is_recent)


def status() -> Status:
    signs = Sign.objects.order_by("name").in_bulk()
    counts = dict(Run.objects.values_list("state").annotate(Count("pk")).order_by())
    since = Run.objects.filter(state=RunState.QUEUED).aggregate(first=Min("created_at"))["first"]
    return Status(
        scheduler=signs.pop(SCHEDULER, None),
        workers=list(signs.values()),
        broker_is_up=broker_is_up(),
        runs={state: counts.get(state, 0) for state in RunState.values},
        longest_wait=(timezone.now() - since).total_seconds() if since else 0,
    )


def failed_within(days: int) -> QuerySet[Run]:
    since = timezone.now() - timedelta(days=days)
    return Run.objects.filter(state=RunState.FAILED, ended_at__gte=since)


def broker_is_up() -> bool:
    if not settings.REDIS_URL:
        return True
    from redis import Redis, RedisError

    try:
        with Redis.from_url(
            settings.REDIS_URL, socket_connect_timeout=2, socket_timeout=2
        ) as broker:
            return bool(broker.ping())
    except RedisError:
        return False
