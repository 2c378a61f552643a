"""The names and units in fixtures/partnerships.json, marked for translation."""

from django.utils.translation import gettext_noop

from gradcast.phrases import Phrase

_DEFAULT_NAMES = {
    gettext_noop("Graduates hired"),
    gettext_noop("Participants' placement rate"),
    gettext_noop("Internship places"),
    gettext_noop("Mentors from the employer"),
    gettext_noop("Student satisfaction"),
    gettext_noop("Postings offered"),
    gettext_noop("Complaints and disputes"),
    gettext_noop("Funding for teaching"),
    gettext_noop("Research income"),
    gettext_noop("Scholarships"),
    gettext_noop("Median salary of those hired"),
    gettext_noop("Local revenue from joint work"),
    gettext_noop("Equipment provided"),
    gettext_noop("Labs and training bases"),
    gettext_noop("Joint courses"),
    gettext_noop("Joint patents and papers"),
    gettext_noop("Projects for the local economy"),
    gettext_noop("people"),
    gettext_noop("items"),
    gettext_noop("out of 5"),
    gettext_noop("yuan"),
    gettext_noop("yuan a month"),
}


def is_default(name: str) -> bool:
    return name in _DEFAULT_NAMES


def shown_name(name: str) -> str:
    """In the reader's language, unless the office wrote it."""
    return Phrase(name) if is_default(name) else name
