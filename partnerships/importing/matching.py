"""Telling which partnership each row of a file is about."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

import pandas as pd
from django.utils.translation import gettext

from gradcast.frames import objects
from gradcast.importing.batch import Batch
from gradcast.spelling import fold
from partnerships.editing import not_their_college
from partnerships.models import Partnership


def match_partnerships(batch: Batch) -> None:
    """Complete `partnership` to the stored name, and reject rows that do not fit what is stored."""
    rows = batch.rows
    stored: dict[str, dict[str, Partnership]] = defaultdict(dict)
    named = Partnership.objects.filter(employer__name__among=rows["employer"].dropna().tolist())
    for each in named.select_related("employer", "college"):
        stored[each.employer.name][each.name] = each
    pairs = list(zip(rows["employer"], rows["partnership"], strict=True))
    in_file = {(employer, fold(name)) for employer, name in pairs if name}

    def candidates(employer: str, name: str | None) -> list[Partnership]:
        theirs = stored[employer]
        if exact := theirs.get(name or ""):
            return [exact]
        if name:
            return [each for known, each in theirs.items() if fold(known) == fold(name)]
        return [each for known, each in theirs.items() if (employer, fold(known)) not in in_file]

    found = [candidates(*pair) for pair in pairs]
    batch.reject(
        pd.Series([len(each) > 1 for each in found], rows.index, bool),
        "employer",
        gettext("This employer has several partnerships. Name the one that is meant."),
    )
    matches = [each[0] if each else None for each in found]
    names = (was.name if was else name or "" for was, (_, name) in zip(matches, pairs, strict=True))
    rows["partnership"] = objects(names, rows.index)
    _check_colleges(batch, matches)
    backwards = pd.Series(list(_ends_before_it_starts(rows, matches)), rows.index, bool)
    field = "ends_on" if batch.has("ends_on") else "starts_on"
    batch.reject(backwards, field, gettext("It cannot end before it starts."))


def _check_colleges(batch: Batch, matches: list[Partnership | None]) -> None:
    if not (batch.account and batch.account.limited_at):
        return
    rows, own = batch.rows, [each.name for each in batch.account.colleges.all()]
    usual = own[0] if len(own) == 1 else None
    before = [was and was.college and was.college.name for was in matches]
    after = [
        given or (old if was else usual)
        for given, old, was in zip(rows["college"], before, matches, strict=True)
    ]
    barred = [
        new not in own or (was is not None and old not in own)
        for new, old, was in zip(after, before, matches, strict=True)
    ]
    rows["college"] = objects(after, rows.index)
    batch.reject(pd.Series(barred, rows.index, bool), "employer", not_their_college())


def _ends_before_it_starts(rows: pd.DataFrame, matches: list[Partnership | None]) -> Iterator[bool]:
    """By the dates that each row's partnership would be left with: those of its latest year."""
    keys = list(zip(rows["employer"], rows["partnership"], strict=True))
    dates: dict[tuple[str, str], dict[str, date | None]] = {
        key: {name: getattr(was, name, None) for name in ("starts_on", "ends_on")}
        for key, was in zip(keys, matches, strict=True)
    }
    for row in rows.sort_values("year", kind="stable").itertuples():
        left = dates[row.employer, row.partnership]
        left |= {name: getattr(row, name) for name in left if getattr(row, name)}
    for key in keys:
        start, end = dates[key].values()
        yield bool(start and end and end < start)
