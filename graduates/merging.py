"""Making one record of two that describe the same student, major or employer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import SET_NULL, Model
from django.utils.translation import gettext_noop

from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.change_clock import note_students_left
from gradcast.database import writing_records
from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.spelling import fold, letters
from graduates.changes import Bearing, announce_students, students_of
from graduates.events import record_event
from graduates.models import Major, Student
from graduates.models.students import Mergeable
from graduates.personal_data import described

_LEGAL_FORM = re.compile(
    r"^the\b|(\b(co|company|corp|corporation|inc|ltd|limited|llc|plc|gmbh)\b\W*)+$"
    r"|((股份)?有限(责任)?)?公司$|专业$"
)


def merge_students(*, kept: Student, duplicate: Student, by: Account) -> None:
    """Where both have a value the kept student's counts, and the other is set aside."""
    with writing_records():
        kept, duplicate = _reloaded([kept, duplicate])
        differences = _differences(kept, duplicate)
        set_aside = list(_move_records(duplicate, kept))
        _fill_blanks(kept, duplicate)
        kept.extra = duplicate.extra | kept.extra
        kept.term_averages = duplicate.term_averages | kept.term_averages
        kept.opted_out |= duplicate.opted_out
        duplicate.delete()
        kept.save()
        kept.former_numbers.create(number=duplicate.number)
        record_event([kept.pk], by, _merged_with(duplicate, set_aside), "; ".join(differences))
        announce_students([kept.pk])
        note_students_left()
        audit(by, gettext_noop("Merged two students"), students=[kept.number, duplicate.number])


def merge_named(*, kept: Mergeable, duplicates: Sequence[Mergeable], by: Account) -> None:
    with writing_records():
        kept, *duplicates = _reloaded([kept, *duplicates])
        names = [each.name for each in duplicates]
        aliases = [line for each in (kept, *duplicates) for line in each.aliases.splitlines()]
        for duplicate in duplicates:
            for link in _links_to(kept):
                for row in _move_all(link, duplicate, kept):
                    # It would otherwise go with the duplicate, as a plan's row rightly does.
                    if hasattr(row, "make_way"):
                        row.make_way(kept)
            _fill_blanks(kept, duplicate)
            duplicate.delete()
        kept.aliases = "\n".join(dict.fromkeys([*aliases, *names]))
        kept.save()
        bears_on = Bearing.FORECASTS if isinstance(kept, Major) else Bearing.SUMMARIES
        announce_students(students_of(type(kept), [kept.pk]), bears_on)
        audit(by, gettext_noop("Merged duplicates"), f"{', '.join(names)} → {kept.name}")


def look_alikes(model: type[Mergeable]) -> list[list[int]]:
    """Groups whose names differ only in case, punctuation or legal form."""
    groups = defaultdict(list)
    for pk, name in model._default_manager.values_list("pk", "name"):
        groups[letters(_LEGAL_FORM.sub("", name.casefold())) or fold(name)].append(pk)
    return [group for group in groups.values() if len(group) > 1]


def _merged_with(duplicate: Student, set_aside: list[str]) -> Phrase:
    # The name is for an erasure to look for, and the records are for the student's data.
    facts = {"number": duplicate.number, "duplicate_name": duplicate.name}
    if not set_aside:
        return Phrase("Merged with the duplicate %(number)s", **facts)
    return Phrase(
        "Merged with the duplicate %(number)s. Clashing records, kept in the download of the "
        "student's data: %(count)s",
        count=len(set_aside),
        set_aside=set_aside,
        **facts,
    )


def _reloaded(records: Sequence[Any]) -> list[Any]:
    # Locked, or a contact that is logged meanwhile would be deleted with the duplicate.
    locked = type(records[0])._default_manager.select_for_update().order_by("pk")
    stored = locked.in_bulk([each.pk for each in records])
    if len(stored) < len(records):
        raise RefusalError(Phrase("One of these has been merged or deleted meanwhile."))
    return [stored[each.pk] for each in records]


def _links_to(record: Model) -> list[Any]:
    # A snapshot's rows have a hidden link, which deleting the duplicate would cut.
    every: Any = record._meta.get_fields(include_hidden=True)
    hidden = [
        each for each in every if each.hidden and getattr(each, "on_delete", None) is SET_NULL
    ]
    links: Any = [*record._meta.related_objects, *hidden]
    return [link for link in links if not getattr(link.related_model, "is_derived", False)]


def _fill_blanks(kept: Model, duplicate: Model) -> None:
    for field in kept._meta.concrete_fields:
        if not field.generated and getattr(kept, field.attname) in (None, ""):
            setattr(kept, field.attname, getattr(duplicate, field.attname))


def _differences(kept: Model, duplicate: Model) -> list[str]:
    ours = described(kept)
    return [
        f"{label}: {value}"
        for label, value in described(duplicate).items()
        if ours.get(label, value) != value
    ]


def _move_all(link: Any, duplicate: Model, kept: Model) -> list[Any]:
    """Point each row at the kept record, and return those that would clash with its own."""
    rows, move = link.related_model._default_manager, {link.field.name: kept}

    def moved(which: Any) -> bool:
        with suppress(IntegrityError), transaction.atomic():
            which.update(**move)
            return True
        return False

    theirs = rows.filter(**{link.field.name: duplicate})
    return [] if moved(theirs) else [row for row in theirs if not moved(rows.filter(pk=row.pk))]


def _move_records(duplicate: Student, kept: Student) -> Iterator[str]:
    """Move each row that can be moved, and describe those that clash with the kept student's."""
    for link in _links_to(kept):
        for row in _move_all(link, duplicate, kept):
            values = ", ".join(f"{label}: {value}" for label, value in described(row).items())
            yield f"{row._meta.verbose_name} ({values})"
            if hasattr(row, "absorb"):
                type(row).objects.get(student=kept).absorb(row)
