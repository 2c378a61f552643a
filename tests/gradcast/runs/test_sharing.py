"""tests/system/test_workers.py has the same with real workers."""

from dataclasses import dataclass

import pytest

from gradcast.runs import sharing
from gradcast.runs.execution import Work
from gradcast.runs.models import Parcel, Piece, Run, RunState, fresh_lease


@dataclass
class Counting:
    who: bytes = b"owner"

    def __len__(self):
        return 4

    def do(self, number):
        return self.who

    def pack(self):
        return b"helper"

    @classmethod
    def unpack(cls, packed):
        return cls(packed)


@pytest.fixture
def pieces(office, settings, monkeypatch):
    """A run in a worker, which has offered its pieces and done the first two."""
    settings.REDIS_URL, settings.SHARED_FROM_SECONDS = "redis://", 0
    monkeypatch.setattr(sharing, "current_task", True)
    monkeypatch.setattr(sharing, "send_task", lambda *_, **__: None)
    run = Run.objects.create(state=RunState.RUNNING, lease_until=fresh_lease())
    pieces = sharing.share_out(Work(run), Counting())
    assert [next(pieces), next(pieces)] == [(0, b"owner"), (1, b"owner")]
    yield pieces
    pieces.close()


def test_a_helper_does_what_is_left_and_nothing_stays_behind(pieces):
    assert b"helper" not in bytes(Parcel.objects.get().content)
    sharing.help_with(key := Parcel.objects.get().pk)
    assert dict(pieces) == {2: b"helper", 3: b"helper"}
    assert (Run.objects.get().pieces_by_others, Parcel.objects.count()) == (2, 0)
    sharing.help_with(key)  # Its message may come late.


def test_the_piece_of_a_helper_that_died_is_done_by_the_owner(pieces):
    Piece.objects.filter(number=2).update(is_taken=True)
    assert list(pieces) == [(3, b"owner"), (2, b"owner")]


def test_a_waiting_run_goes_before_helping(pieces):
    Run.objects.create(lease_until=fresh_lease())
    sharing.help_with(Parcel.objects.get().pk)
    assert dict(pieces) == {2: b"owner", 3: b"owner"}


def test_the_parcel_of_an_owner_that_died_is_deleted(pieces):
    sharing.delete_forsaken_parcels()
    assert Parcel.objects.exists()
    Run.objects.update(state=RunState.QUEUED)
    sharing.delete_forsaken_parcels()
    assert not Parcel.objects.exists()
