"""A tree's conditions in plain words."""

import re
from collections.abc import Sequence

from gradcast.quick_text import gettext

_READS_AS_WORDING = re.compile(
    "^known$|not known|any other value| AND | THEN |^已知$|未知|其他取值| 且 | 则 "
)


def number(value: float) -> str:
    # Every digit, or a rule could disagree with the tree between nearly equal numbers.
    return repr(float(value)).removesuffix(".0")


def band_name(band: str) -> str:
    return {"low": gettext("low"), "medium": gettext("medium"), "high": gettext("high")}[band]


def _describe_band(band: str, above: float | None, up_to: float | None) -> str:
    if above is None:
        told = gettext("%(band)s (up to about %(up_to)s)")
    elif up_to is None:
        told = gettext("%(band)s (above about %(above)s)")
    else:
        told = gettext("%(band)s (about %(above)s to %(up_to)s)")
    return told % {
        "band": band_name(band),
        "above": number(above or 0),
        "up_to": number(up_to or 0),
    }


def describe_test(
    values: Sequence[str] | None,
    above: float | None,
    up_to: float | None,
    missing: bool,
    band: str = "",
) -> str:
    """A condition without its attribute: "above 70, up to 80", or "high (above about 80)"."""
    if band:
        return _describe_band(band, above, up_to)
    if values is not None:
        told = gettext(" or ").join(f"“{v}”" if _READS_AS_WORDING.search(v) else v for v in values)
    elif above is not None and up_to is not None:
        told = gettext("above %(above)s, up to %(up_to)s") % {
            "above": number(above),
            "up_to": number(up_to),
        }
    elif above is not None:
        told = gettext("above %(above)s") % {"above": number(above)}
    elif up_to is not None:
        told = gettext("%(up_to)s or less") % {"up_to": number(up_to)}
    else:
        return gettext("not known") if missing else gettext("known")
    return gettext("%(told)s, or not known") % {"told": told} if missing else told
