"""Sending plain-text email."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from smtplib import SMTPRecipientsRefused

from django.core import mail

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.sheets.cells import without_controls

logger = logging.getLogger(__name__)
# Takes an address, a subject and a body. Says whether the server took the address.
Send = Callable[[str, str, str], bool]


@contextmanager
def mailer() -> Iterator[Send]:
    """Any number of messages over one connection, which the first of them opens."""
    server = mail.get_connection()

    def send(address: str, subject: str, body: str) -> bool:
        subject, body = map(without_controls, (subject, body))
        try:
            server.open()
            mail.send_mail(" ".join(subject.split()), body, None, [address], connection=server)
        except SMTPRecipientsRefused:
            logger.warning("The mail server refused an address.")
            return False
        except OSError as error:
            why = Phrase("The mail server cannot be used: %(error)s", error=str(error))
            raise RefusalError(why) from None
        return True

    try:
        yield send
    finally:
        with suppress(OSError):
            server.close()
