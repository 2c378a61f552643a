"""Encryption at rest for ID numbers and for the uploaded files that contain them.

AES-SIV gives equal output for equal input, so that an import can tell an unchanged ID number
without decrypting it.
"""

import base64
import hashlib
import zlib
from functools import cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from gradcast.errors import RefusalError
from gradcast.installation import Installation, this_installation
from gradcast.phrase_fields import phrase_of

_WRONG_KEY = _(
    "This process has another encryption key than the one this database's ID "
    "numbers and files were stored with. Set GRADCAST_ENCRYPTION_KEY to the "
    "same value on every machine."
)


@cache
def _cipher(secret: str) -> AESSIV:
    return AESSIV(hashlib.sha512(secret.encode()).digest())


def fingerprint_of(secret: str) -> str:
    return base64.b64encode(_cipher(secret).encrypt(b"fingerprint", None)).decode()


def is_present_key(fingerprint: str) -> bool:
    """Until something is encrypted there is no fingerprint, and any key will do."""
    return fingerprint in {"", fingerprint_of(settings.ENCRYPTION_KEY)}


def check_key() -> None:
    """Refuse to store anything that the installation's other processes could not read."""
    fingerprint = fingerprint_of(settings.ENCRYPTION_KEY)
    installation = this_installation()
    if not installation.key_fingerprint:
        Installation.objects.update(key_fingerprint=fingerprint)
    elif installation.key_fingerprint != fingerprint:
        raise RefusalError(phrase_of(_WRONG_KEY))


def encrypt(data: bytes) -> bytes:
    # Compressed first, since the database cannot compress what is encrypted.
    return _seal(zlib.compress(data, 1))


def decrypt(data: bytes | memoryview) -> bytes:
    return zlib.decompress(_unseal(data))


def _seal(data: bytes) -> bytes:
    return _cipher(settings.ENCRYPTION_KEY).encrypt(data, None)


def _unseal(data: bytes | memoryview) -> bytes:
    try:
        return _cipher(settings.ENCRYPTION_KEY).decrypt(bytes(data), None)
    except InvalidTag:
        raise RefusalError(phrase_of(_WRONG_KEY)) from None


def reseal(data: bytes | memoryview, old_secret: str) -> bytes | None:
    """What an earlier key encrypted, under the present key. None if that key does not open it."""
    try:
        return _seal(_cipher(old_secret).decrypt(bytes(data), None))
    except InvalidTag:
        return None


def encrypt_text(text: str) -> str:
    return base64.b64encode(_seal(text.encode())).decode()


def decrypt_text(stored: str) -> str:
    return _unseal(base64.b64decode(stored)).decode()


def mask(text: str) -> str:
    """Hide all but the last four characters, or fewer of a short number."""
    shown = min(4, len(text) // 3)
    return "*" * (len(text) - shown) + text[len(text) - shown :]


def mask_stored(stored: str) -> str:
    try:
        return mask(decrypt_text(stored)) if stored else ""
    except RefusalError:
        return "*" * 8  # A lost key must not take the rest of the student's record with it.
