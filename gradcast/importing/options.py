from dataclasses import dataclass, field

from django.utils.translation import gettext_lazy as _

DATE_ORDERS = {
    "dmy": _("Day, month, year"),
    "mdy": _("Month, day, year"),
    "ymd": _("Year, month, day"),
}
DECIMAL_MARKS = {"point": _("Point (1,234.5)"), "comma": _("Comma (1.234,5)")}

# What a header can be mapped to, besides a field.
LEAVE_OUT = "ignore"
OPEN_COLUMN = "extra"


@dataclass(frozen=True)
class Options:
    """What the person importing has decided."""

    accept_new: bool = False
    skip_bad_rows: bool = False
    mapping: dict[str, str] = field(default_factory=dict)
    sheet: str = ""
    date_order: str = ""
    decimal_mark: str = ""
