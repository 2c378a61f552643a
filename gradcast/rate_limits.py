"""Counting requests. Each process counts for itself, so that no limit needs Redis to be up."""

import hashlib
import time

from django.conf import settings
from django.core.cache import cache
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle


def seconds_to_wait(who: str, most: int, seconds: int) -> int:
    """Count one request. 0 while `who` has made no more than `most` in this stretch of time."""
    stretch, gone = divmod(int(time.time()), seconds)
    key = hashlib.sha256(f"{who} {seconds} {stretch}".encode()).hexdigest()
    cache.add(key, 0, 2 * seconds)
    return 0 if cache.incr(key) <= most else seconds - gone


class AccountThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: object) -> bool:
        self._wait = seconds_to_wait(f"api {request.user.pk}", settings.API_RATE, 60)
        return not self._wait

    def wait(self) -> int:
        return self._wait
