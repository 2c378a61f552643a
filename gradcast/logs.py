"""Logs that name no student and hold no secret.

Addresses carry IDs and tokens, and an exception's message may quote a row. So a request is logged
by its route, and an exception by its type and where it was raised.
"""

import logging
import traceback
from typing import Any


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord(vars(record) | {"exc_text": None})
        if request := getattr(record, "request", None):
            route = getattr(getattr(request, "resolver_match", None), "route", "(no route)")
            status = getattr(record, "status_code", "")
            record.msg, record.args = f"{status} {getattr(request, 'method', '')} /{route}", ()
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        lines: list[str] = []
        error, seen = ei[1], set()
        while error and id(error) not in seen:
            seen.add(id(error))
            # Codes, which say what went wrong and nothing of the data.
            codes = (
                getattr(error, each, None) for each in ("strerror", "pgcode", "sqlite_errorname")
            )
            kind = " ".join([type(error).__name__, *map(str, filter(None, codes))])
            lines = [*traceback.format_tb(error.__traceback__), f"{kind}\n", *lines]
            error = error.__cause__ or error.__context__
        return "Traceback (most recent call last):\n" + "".join(lines).rstrip()
