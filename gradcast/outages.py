"""Telling a fault of the database or the disk, which passes, from a fault of the program."""

import errno

from django.db import DatabaseError, InterfaceError, OperationalError

from gradcast.phrases import Phrase

_NO_ROOM: dict[str, set[object]] = {
    "errno": {errno.ENOSPC},
    "pgcode": {"53100"},
    "sqlite_errorname": {"SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"},
}


def explain_outage(error: BaseException | None) -> str:
    """What to tell the user, or nothing if this is no outage."""
    # A failed rollback may stand in front of the error that matters.
    chain: list[BaseException] = []
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    if any(
        getattr(each, name, None) in codes for each in chain for name, codes in _NO_ROOM.items()
    ):
        return Phrase("The disk is full. Have some space freed, then try again.")
    # psycopg2 reports some broken connections with the base class.
    if any(
        isinstance(each, OperationalError | InterfaceError) or type(each) is DatabaseError
        for each in chain
    ):
        return Phrase("The database cannot be used just now. Try again shortly.")
    return ""
