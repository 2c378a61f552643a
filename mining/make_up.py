"""An ensemble's description of itself, which is English, as a phrase."""

import re

from django.utils.translation import gettext_noop

from gradcast.phrases import Phrase

_MEMBER = re.compile(r"(?:^A blend of |, | and )(.+?) \((\d+%)\)")
_TREES = re.compile(r"(a logistic model corrected by )?([\d,]+) (\w+ trees)")
_KNOWN = {
    gettext_noop("The base rate alone, because no attribute helped."),
    gettext_noop("a logistic model"),
    gettext_noop("the base rate"),
    gettext_noop("boosted trees"),
    gettext_noop("bagged trees"),
}


def make_up_phrase(description: str) -> str:
    """Words that are not known here are kept as they are."""
    members = [
        Phrase("%(member)s (%(share)s)", member=_member(name), share=share)
        for name, share in _MEMBER.findall(description)
    ]
    if not members or not description.endswith("%)."):
        return _known(description)
    *others, last = members
    if others:
        return Phrase("A blend of %(others)s and %(last)s.", others=others, last=last)
    return Phrase("A blend of %(member)s.", member=last)


def _member(name: str) -> str:
    found = _TREES.fullmatch(name)
    if not found:
        return _known(name)
    trees = Phrase("%(count)s %(trees)s", count=found[2], trees=_known(found[3]))
    return Phrase("a logistic model corrected by %(trees)s", trees=trees) if found[1] else trees


def _known(text: str) -> str:
    return Phrase(text) if text in _KNOWN else text
