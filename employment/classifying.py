"""Deriving the forecast class of reported outcomes."""

import numpy as np
import pandas as pd
from django.db.models import QuerySet

from employment.models import Destination, EmployerSize, EmployerType, Outcome
from gradcast.frames import each_distinct, read_frame


def read_classified(outcomes: QuerySet[Outcome], *fields: str, **renamed: str) -> pd.DataFrame:
    """The fields asked for, and each report's `outcome_class_id`, `size_assumed` and `type_id`."""
    rows = read_frame(
        outcomes,
        *fields,
        **renamed,
        _stated="stated_class_id",
        _destination="destination__code",
        _type="employer_type_id",
        _size="employer_size_id",
        _usual_type="employer__type_id",
        _usual_size="employer__size_id",
    )
    employer_type = first_known(rows["_type"], rows["_usual_type"])
    classes, assumed = classify(
        stated=rows["_stated"],
        destination=rows["_destination"],
        employer_type=employer_type,
        employer_size=first_known(rows["_size"], rows["_usual_size"]),
    )
    return rows[[*fields, *renamed]].assign(
        outcome_class_id=classes, size_assumed=assumed, type_id=employer_type
    )


def classify(
    *, stated: pd.Series, destination: pd.Series, employer_type: pd.Series, employer_size: pd.Series
) -> tuple[pd.Series, pd.Series]:
    """Each report's class, and whether it rests on an assumed size. The first to say decides."""
    destinations = Destination.objects.select_related("outcome_class", "parent__outcome_class")
    of_destination = {d.code: d.implied_class.pk if d.implied_class else None for d in destinations}
    of_type = dict(EmployerType.objects.values_list("pk", "outcome_class"))
    of_size = dict(EmployerSize.objects.values_list("pk", "outcome_class"))
    usual = (
        EmployerSize.objects.filter(assumed=True).values_list("outcome_class", flat=True).first()
    )

    classes = first_known(
        stated,
        # A sub-code that is not stored yet goes by its parent's two digits.
        each_distinct(destination, lambda c: of_destination.get(c, of_destination.get(c[:2]))),
        each_distinct(employer_type, of_type.get),
        each_distinct(employer_size, of_size.get),
    )
    return classes.where(classes.notna(), usual), classes.isna()


def first_known(*columns: pd.Series) -> pd.Series:
    known = columns[0].to_numpy(dtype=object)
    for column in columns[1:]:
        known = np.where(pd.isna(known), column.reindex(columns[0].index).to_numpy(object), known)
    return pd.Series(known, columns[0].index, dtype=object, copy=False)
