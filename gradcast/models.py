"""Gathers the foundation's models where Django looks for them."""

from gradcast.accounts.models import Account, Token
from gradcast.audit import AuditEntry
from gradcast.importing.models import BadRows, Import, ImportFile, ImportStep, Layout
from gradcast.installation import Installation
from gradcast.monitoring.signs import Sign
from gradcast.runs.models import Parcel, Piece, Run

__all__ = [
    "Account",
    "AuditEntry",
    "BadRows",
    "Import",
    "ImportFile",
    "ImportStep",
    "Installation",
    "Layout",
    "Parcel",
    "Piece",
    "Run",
    "Sign",
    "Token",
]
