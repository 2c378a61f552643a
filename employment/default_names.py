"""The names in fixtures/employment.json, marked for translation."""

from django.utils.translation import gettext_noop

from gradcast.phrases import Phrase

DEFAULT_NAMES = {
    gettext_noop("Not employed"),
    gettext_noop("Further study or abroad"),
    gettext_noop("State-owned"),
    gettext_noop("Large enterprise"),
    gettext_noop("Small or medium enterprise"),
    gettext_noop("Employment agreement"),
    gettext_noop("Labour contract"),
    gettext_noop("Other employment"),
    gettext_noop("Research assistant"),
    gettext_noop("Military service"),
    gettext_noop("National grassroots programme"),
    gettext_noop("Local grassroots programme"),
    gettext_noop("Own business"),
    gettext_noop("Freelance work"),
    gettext_noop("Further study"),
    gettext_noop("Going abroad"),
    gettext_noop("Seeking work"),
    gettext_noop("Preparing for further study"),
    gettext_noop("Not seeking work"),
    gettext_noop("Government"),
    gettext_noop("Research institute"),
    gettext_noop("Higher education"),
    gettext_noop("School"),
    gettext_noop("Health institution"),
    gettext_noop("Other public institution"),
    gettext_noop("State-owned enterprise"),
    gettext_noop("Foreign-funded enterprise"),
    gettext_noop("Other enterprise"),
    gettext_noop("Army"),
    gettext_noop("Village"),
    gettext_noop("Urban community"),
    gettext_noop("Large"),
    gettext_noop("Medium"),
    gettext_noop("Small"),
    gettext_noop("Small or medium"),
}


def shown_name(name: str) -> str:
    """A default name is translated. One that the office has typed is shown as typed."""
    return Phrase(name) if name in DEFAULT_NAMES else name
