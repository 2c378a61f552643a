"""Letting idle workers do some of a run's independent pieces, through the database alone.

The run's own worker never depends on them. It does each piece that nobody has taken, and then
any that is overdue, so a helper needs no lease and may die at any time.
"""

import time
from collections.abc import Iterator
from typing import Protocol

from celery import current_task
from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.module_loading import import_string

from gradcast.encryption import decrypt, encrypt
from gradcast.runs.execution import Work
from gradcast.runs.models import Parcel, Piece, Run, RunState
from gradcast.runs.queue import send_task

_MOST_HELPERS = 8
_PATIENCE = 2  # Times as long as a piece takes here.
_POLL_SECONDS = 0.05


class Divisible(Protocol):
    """Numbered pieces of work. Its class also has `unpack`, which reverses `pack`."""

    def __len__(self) -> int: ...

    def do(self, number: int, /) -> bytes: ...

    def pack(self) -> bytes: ...


def share_out(work: Work, whole: Divisible) -> Iterator[tuple[int, bytes]]:
    """Each piece's number and result. The first piece shows whether help is worth asking for."""
    started = time.monotonic()
    yield 0, whole.do(0)
    seconds, rest = time.monotonic() - started, range(1, len(whole))
    is_worth_it = len(rest) > 1 and seconds * len(rest) >= settings.SHARED_FROM_SECONDS
    # A command executes its run by itself, and an embedded installation has one worker.
    if not (is_worth_it and settings.REDIS_URL and current_task):
        yield from ((number, whole.do(number)) for number in rest)
        return
    parcel, theirs = _offer(work.run, whole, rest), []
    try:
        for number in rest:
            if _take(parcel.pk, number):
                yield number, whole.do(number)
            else:
                theirs.append(number)
        deadline = time.monotonic() + _PATIENCE * seconds
        for number in theirs:
            yield number, _wait_for(work, parcel.pk, number, deadline) or whole.do(number)
    finally:
        _delete(Parcel.objects.filter(pk=parcel.pk))


def help_with(parcel_id: int) -> None:
    """From the last piece backwards, for as long as no run is waiting for this worker."""
    pieces, whole = Piece.objects.filter(parcel=parcel_id), None
    for number in (
        pieces.filter(is_taken=False).order_by("-number").values_list("number", flat=True)
    ):
        if Run.objects.filter(state=RunState.QUEUED).exists():
            return
        if whole is None:
            if not (parcel := Parcel.objects.filter(pk=parcel_id).first()):
                return
            whole = import_string(parcel.kind).unpack(decrypt(parcel.content))
        if _take(parcel_id, number):
            pieces.filter(number=number).update(result=encrypt(whole.do(number)))


def delete_forsaken_parcels() -> None:
    """They hold students' attributes, and a worker that is killed leaves its own behind."""
    _delete(Parcel.objects.exclude(run__state=RunState.RUNNING))


def _delete(parcels: QuerySet[Parcel]) -> None:
    parcels.only("pk").delete()


def _offer(run: Run, whole: Divisible, numbers: range) -> Parcel:
    kind, content = f"{type(whole).__module__}.{type(whole).__name__}", encrypt(whole.pack())
    with transaction.atomic():
        parcel = Parcel.objects.create(run=run, kind=kind, content=content)
        Piece.objects.bulk_create(Piece(parcel=parcel, number=each) for each in numbers)
    send_task("gradcast.help_with", parcel.pk, times=min(len(numbers) - 1, _MOST_HELPERS))
    return parcel


def _take(parcel: int, number: int) -> bool:
    free = Piece.objects.filter(parcel=parcel, number=number, is_taken=False)
    return bool(free.update(is_taken=True))


def _wait_for(work: Work, parcel: int, number: int, deadline: float) -> bytes | None:
    done = Piece.objects.filter(parcel=parcel, number=number).values_list("result", flat=True)
    while (result := done.first()) is None:
        if time.monotonic() > deadline:
            return None
        time.sleep(_POLL_SECONDS)
        work.report(work.run.progress, work.run.step)
    work.this_attempt().update(pieces_by_others=F("pieces_by_others") + 1)
    return decrypt(result)
