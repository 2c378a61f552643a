"""Changing partnerships, their participants and their yearly values, from pages or the API."""

from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from employment.models import Employer
from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.database import writing_records
from gradcast.errors import RefusalError
from gradcast.spelling import fold
from graduates.models.students import FIRST_YEAR, of_visible_students
from partnerships.computed import Case, computed_values
from partnerships.models import (
    Appraisal,
    AppraisalYear,
    Indicator,
    Participant,
    Partnership,
    Scheme,
)
from partnerships.results import appraisals_for


def year_fault(year: int) -> str:
    last = timezone.localdate().year + 1
    if FIRST_YEAR <= year <= last:
        return ""
    return gettext("Give a year from %(first)s to %(last)s.") % {"first": FIRST_YEAR, "last": last}


def closed_year(year: int) -> str:
    return gettext("The appraisal of %(year)s is closed. Open it again to change it.") % {
        "year": year
    }


def not_their_college() -> str:
    return gettext("You can keep only the partnerships of your own colleges.")


def save_partnership(*, partnership: Partnership, employer: str, by: Account) -> None:
    if by.limited_at and partnership.college_id not in by.college_ids:
        raise ValidationError(not_their_college())
    if (
        partnership.starts_on
        and partnership.ends_on
        and partnership.ends_on < partnership.starts_on
    ):
        raise ValidationError(gettext("It cannot end before it starts."))
    with writing_records():
        partnership.employer = Employer.named({employer})[employer]
        others = partnership.employer.partnerships.exclude(pk=partnership.pk)
        if fold(partnership.name) in map(fold, others.values_list("name", flat=True)):
            raise ValidationError(
                gettext("This employer has such a partnership already. Give this one another name.")
            )
        partnership.save()
        audit(by, gettext_noop("Saved a partnership"), str(partnership))


def delete_partnership(*, partnership: Partnership, by: Account) -> None:
    with writing_records():
        if closed := partnership.appraisals.filter(year__is_closed=True).first():
            raise RefusalError(closed_year(closed.year_id))
        audit(by, gettext_noop("Deleted a partnership"), str(partnership))
        partnership.delete()
        _forget_empty_years()


def set_participants(*, partnership: Partnership, students: Iterable[int], by: Account) -> None:
    """Those whom the account does not reach stay as they are."""
    wanted = list(students)
    with writing_records():
        reached = of_visible_students(partnership.participants.all(), by)
        reached.exclude(student__among=wanted).delete()
        new = (Participant(partnership=partnership, student_id=pk) for pk in wanted)
        Participant.objects.bulk_create(new, ignore_conflicts=True, batch_size=2_000)
        audit(by, gettext_noop("Changed a partnership's students"), str(partnership))


def record_values(
    *,
    partnership: Partnership,
    year: int,
    values: Mapping[str, float | None],
    panel_grade: str | None,
    by: Account,
) -> Appraisal:
    """A value of None takes one away. Indicators that are not named stay, as does a None grade."""
    if fault := year_fault(year):
        raise ValidationError(fault)
    with writing_records():
        first = {"scheme": Scheme.objects.latest()}
        stored_year, _ = AppraisalYear.objects.get_or_create(first, year=year)
        if stored_year.is_closed:
            raise RefusalError(closed_year(year))
        appraisal, _ = Appraisal.objects.get_or_create(partnership=partnership, year=stored_year)
        _check_values(stored_year.scheme, dict(values.items() - appraisal.values.items()))
        merged = appraisal.values | dict(values)
        appraisal.values = {code: each for code, each in merged.items() if each is not None}
        appraisal.panel_grade = appraisal.panel_grade if panel_grade is None else panel_grade
        appraisal.save()
        audit(by, gettext_noop("Entered a partnership's values"), str(appraisal))
    return appraisal


def delete_appraisal(*, appraisal: Appraisal, by: Account) -> None:
    with writing_records():
        if AppraisalYear.objects.filter(year=appraisal.year_id, is_closed=True).exists():
            raise RefusalError(closed_year(appraisal.year_id))
        audit(by, gettext_noop("Deleted an appraisal"), str(appraisal))
        appraisal.delete()
        _forget_empty_years()


def _forget_empty_years() -> None:
    """Or they would hold on to their scheme."""
    AppraisalYear.objects.filter(appraisals=None).delete()


def set_year_closed(*, year: int, closed: bool, by: Account) -> None:
    """Closing freezes the computed values, so that later records leave the year's grades alone."""
    with writing_records():
        if not AppraisalYear.objects.filter(year=year, is_closed=not closed).update(
            is_closed=closed
        ):
            return
        appraisals = list(appraisals_for(None).filter(year=year))
        cases = [Case(year, a.partnership_id, a.partnership.employer_id) for a in appraisals]
        for each, values in zip(appraisals, computed_values(cases), strict=True):
            each.frozen = values if closed else {}
        Appraisal.objects.bulk_update(appraisals, ["frozen"], batch_size=200)
        action = (
            gettext_noop("Closed a year's appraisal")
            if closed
            else gettext_noop("Opened a year's appraisal again")
        )
        audit(by, action, str(year))


def _check_values(scheme: Scheme, values: Mapping[str, float | None]) -> None:
    known = set(Indicator.objects.values_list("code", flat=True))
    faults = [
        gettext("There is no indicator “%(code)s”.") % {"code": c} for c in values.keys() - known
    ]
    faults += [
        each.off_the_scale(value)
        for each in scheme.criteria
        if (value := values.get(each.code)) is not None
    ]
    if any(faults):
        raise ValidationError(list(filter(None, faults)))
