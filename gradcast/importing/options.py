from dataclasses import dataclass, field

DATE_ORDERS = {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"}
DECIMAL_MARKS = {"point": "Point (1,234.5)", "comma": "Comma (1.234,5)"}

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
