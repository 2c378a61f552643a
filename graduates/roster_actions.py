"""What an admin does to students' place on the roster."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpResponseBase
from django.utils.translation import gettext, gettext_noop, ngettext
from django.utils.translation import gettext_lazy as _

from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.dialogs import Secret
from gradcast.encryption import decrypt_text
from gradcast.importing.cell_types import ColumnInFile
from gradcast.runs.views import follow
from graduates import caseloads, roster_changes
from graduates.actions import Action
from graduates.erasing import erasing_job
from graduates.importers.cells import StudentNumber
from graduates.merging import merge_students
from graduates.models import Standing, Student


def students_changed_message(count: int) -> str:
    text = ngettext("Changed %(count)s student.", "Changed %(count)s students.", count)
    return text % {"count": f"{count:,}"}


class Assign(Action):
    title = _("Assign a counsellor")
    explanation = _("Contacts, notes and next steps go with the student.")
    takes_many = True
    counsellor = forms.ChoiceField(label=_("Counsellor"))

    def prepare(self) -> None:
        self._accounts = {str(each.pk): each for each in Account.objects.counselling()}
        # Nobody is a choice of its own, or saving an untouched form would unassign everyone.
        field: Any = self.fields["counsellor"]
        names = ((key, str(each)) for key, each in self._accounts.items())
        field.choices = [("", ""), *names, ("nobody", gettext("Nobody"))]
        self.initial["counsellor"] = self.student.counsellor_id if self.is_for_one else None

    def apply(self) -> str:
        counsellor = self._accounts.get(self.cleaned_data["counsellor"])
        moved = caseloads.assign(students=self.students, counsellor=counsellor, by=self.by)
        return students_changed_message(moved)


class SetStanding(Action):
    title = _("Set the standing")
    explanation = _("Deferred and withdrawn students leave their cohort's rates and lists.")
    takes_many = True
    standing = forms.ChoiceField(label=_("Standing"), choices=Standing.choices)

    def prepare(self) -> None:
        self.initial["standing"] = self.student.standing if self.is_for_one else None

    def apply(self) -> str:
        standing = self.cleaned_data["standing"]
        changed = roster_changes.set_standing(students=self.students, standing=standing, by=self.by)
        return students_changed_message(changed)


class ChangeNumber(Action):
    title = _("Change the student ID")
    explanation = _("The old ID still finds the student in imports, searches and the API.")
    number = forms.CharField(label=_("New student ID"))

    def clean_number(self) -> str:
        # As a file's cell would be read, or no import could name the student.
        values, faults = StudentNumber().read_column(
            ColumnInFile("", [self.cleaned_data["number"]])
        )
        if faults or not values[0]:
            raise ValidationError(gettext("This is not a student ID."))
        roster_changes.check_number_is_free(values[0], self.student)
        return str(values[0])

    def apply(self) -> str:
        number = self.cleaned_data["number"]
        roster_changes.change_number(student=self.student, number=number, by=self.by)
        return gettext("The student ID is now %(number)s.") % {"number": number}


def _described(student: Student) -> str:
    return " · ".join(str(each) for each in (student, student.major, student.cohort_id) if each)


class Merge(Action):
    title = _("Merge a duplicate into this student")
    button = _("Merge")
    explanation = _(
        "The duplicate's records move here, and its ID keeps working. Where both have a value, "
        "this student's counts, and the other is noted on the timeline."
    )
    cannot_be_undone = True
    duplicate = forms.CharField(label=_("The duplicate's student ID"), max_length=64)

    def clean_duplicate(self) -> Student:
        others = Student.objects.visible_to(self.by).exclude(pk=self.student.pk)
        if duplicate := others.with_number(self.cleaned_data["duplicate"]).first():
            return duplicate
        raise ValidationError(gettext("No other student has this ID."))

    def clean(self) -> None:
        duplicate = self.cleaned_data.get("duplicate")
        # The tick carries the duplicate's key, so it does not hold for an ID typed after it.
        if duplicate and self.data.get("confirmed") != str(duplicate.pk):
            self._ask_to_confirm(duplicate)

    def _ask_to_confirm(self, duplicate: Student) -> None:
        self.data = {"duplicate": self.data["duplicate"]}
        self.fields["confirmed"] = forms.BooleanField(
            label=gettext("These two are the same person"),
            widget=forms.CheckboxInput({"value": duplicate.pk}),
        )
        question = gettext("%(duplicate)s will be merged into %(kept)s. Tick the box to confirm.")
        both = {"duplicate": _described(duplicate), "kept": _described(self.student)}
        self.add_error("confirmed", question % both)

    def apply(self) -> str:
        merge_students(kept=self.student, duplicate=self.cleaned_data["duplicate"], by=self.by)
        return gettext("The two are now one student.")


class OptOut(Action):
    title = _("Record the student's choice about forecasts")
    explanation = _(
        "A student who opts out is still listed and counselled, but gets no forecasts or "
        "personal recommendations."
    )
    right = "counsels"
    opted_out = forms.BooleanField(label=_("The student opts out of forecasts"), required=False)

    def prepare(self) -> None:
        self.initial["opted_out"] = self.student.opted_out

    def apply(self) -> str:
        opted_out = self.cleaned_data["opted_out"]
        roster_changes.set_opted_out(student=self.student, opted_out=opted_out, by=self.by)
        return gettext("Saved.")


class Reveal(Action):
    title = _("Reveal the ID number")
    button = _("Reveal it")
    explanation = _("This is written in the audit log.")

    def apply(self) -> Secret:
        number = decrypt_text(self.student.id_card) if self.student.id_card else "–"
        audit(self.by, gettext_noop("Revealed ID numbers"), students=[self.student.number])
        return Secret(number)


class Erase(Action):
    title = _("Erase this student")
    button = _("Erase")
    explanation = _(
        "All their records go, and so does every imported or uploaded file that names them. "
        "Later imports pass over their ID. Frozen figures stay as they are, without the name."
    )
    right = "is_full_admin"
    cannot_be_undone = True
    number = forms.CharField(label=_("Type the student's ID to confirm"))

    def clean_number(self) -> None:
        if self.cleaned_data["number"] != self.student.number:
            raise ValidationError(gettext("This is not their ID."))

    def apply(self) -> HttpResponseBase:
        return follow(erasing_job(self.student).enqueue(self.by))
