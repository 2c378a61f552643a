"""What a counsellor does for a student: a contact, a next step, an outcome."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from employment import counselling, review
from employment.models import (
    Case,
    Channel,
    Destination,
    EmployerSize,
    EmployerType,
    OutcomeClass,
    Submission,
    SubmissionState,
)
from employment.models.contacts import LONGEST_NOTE
from gradcast.forms import DayField
from graduates.actions import Action

_USUAL_WAIT = timedelta(days=7)
_NOTE_SHOWN = 300


class SetNextStep(Action):
    title = _("Set the next step")
    right = "counsels"
    takes_many = True
    done = forms.BooleanField(required=False)
    next_step = forms.CharField(label=_("Next step"), max_length=200, required=False)
    next_step_on = DayField(
        label=_("Due on"), required=False, initial=lambda: timezone.localdate() + _USUAL_WAIT
    )

    def prepare(self) -> None:
        pending = Case.objects.exclude(next_step="")
        self._case = pending.filter(student=self.student).first() if self.is_for_one else None
        if self._case:
            self.fields["done"].label = gettext("Done: %(step)s") % {"step": self._case.next_step}
        else:
            del self.fields["done"]
        if self._case:
            self.fields["next_step"].help_text = gettext("A new step replaces the current one.")
        elif not self.is_for_one and (count := pending.filter(student__in=self.students).count()):
            warning = gettext("A new step replaces the current one. Students with one: %(count)s.")
            self.fields["next_step"].help_text = warning % {"count": f"{count:,}"}

    def clean(self) -> None:
        told = self.cleaned_data
        if told.get("next_step") and not told.get("next_step_on"):
            self.add_error("next_step_on", gettext("Say when the step is due."))
        if not self.errors and not self.has_something_to_save():
            self.add_error("next_step", gettext("Say what the next step is."))

    def has_something_to_save(self) -> bool:
        return bool(self.cleaned_data["next_step"] or self.cleaned_data.get("done"))

    @transaction.atomic
    def apply(self) -> str:
        told = self.cleaned_data
        if self._case and told["done"]:
            counselling.finish_next_step(case=self._case, by=self.by)
        if told["next_step"]:
            counselling.set_next_step(
                students=list(self.students.values_list("pk", flat=True)),
                step=told["next_step"],
                on=told["next_step_on"],
                by=self.by,
            )
        return gettext("Saved.")


class LogContact(SetNextStep):
    title = _("Log a contact")
    channel = forms.ChoiceField(label=_("How"), choices=Channel.choices)
    on = DayField(
        label=_("Date"), initial=timezone.localdate, validators=[review.check_not_in_future]
    )
    note = forms.CharField(
        label=_("Note"),
        required=False,
        max_length=LONGEST_NOTE,
        widget=forms.Textarea({"rows": 3, "autofocus": True}),
    )
    field_order = ["channel", "on", "note"]

    def prepare(self) -> None:
        super().prepare()
        due_on = self._case and self._case.next_step_on
        self.initial["done"] = bool(due_on and due_on <= timezone.localdate())
        if self.is_for_one:
            self.facts = [
                (gettext("Phone"), self.student.phone),
                (gettext("Email"), self.student.email),
                (gettext("Last note"), self._last_note()),
            ]

    def _last_note(self) -> str:
        last = self.student.contacts.exclude(note="").order_by("on", "pk").last()
        if last is None:
            return ""
        note = Truncator(last.note).chars(_NOTE_SHOWN)
        return f"{note}\n{date_format(last.on)} · {last.author}"

    def clean_on(self) -> date:
        return review.in_their_time(self.cleaned_data["on"], self.students)

    def has_something_to_save(self) -> bool:
        return True

    @transaction.atomic
    def apply(self) -> str:
        told = {name: self.cleaned_data[name] for name in ("on", "channel", "note")}
        counselling.log_contact(students=self.students, by=self.by, **told)
        super().apply()
        return gettext("The contact is logged.")


class RecordOutcome(Action):
    title = _("Record an outcome")
    right = "counsels"
    told = forms.ChoiceField(label=_("What happened"))
    reported_on = DayField(
        label=_("Date"), initial=timezone.localdate, validators=[review.check_not_in_future]
    )
    employer = forms.CharField(label=_("Employer"), max_length=200, required=False)
    job_title = forms.CharField(label=_("Job title"), max_length=200, required=False)
    employer_type = forms.ModelChoiceField(
        EmployerType.objects.all(), label=_("Employer type"), required=False, empty_label=""
    )
    employer_size = forms.ModelChoiceField(
        EmployerSize.objects.all(), label=_("Employer size"), required=False, empty_label=""
    )
    industry = forms.CharField(label=_("Industry"), max_length=200, required=False)
    city = forms.CharField(label=_("City"), max_length=200, required=False)
    monthly_salary = forms.FloatField(
        label=_("Monthly salary"), min_value=0, required=False, validators=[review.check_salary]
    )
    feedback = forms.CharField(
        label=_("The student's feedback"),
        max_length=9_000,
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )

    def prepare(self) -> None:
        # Classes that no destination or employer leads to are the office's own, and come first.
        own = OutcomeClass.objects.filter(
            Q(destination=None), Q(employertype=None), Q(employersize=None)
        )
        self._told: dict[str, dict[str, Any]] = {
            **{f"class-{each.pk}": {"stated_class": each} for each in own},
            **{
                f"destination-{each.pk}": {"destination": each}
                for each in Destination.objects.all()
            },
        }
        field: Any = self.fields["told"]
        labels = ((key, str(*each.values())) for key, each in self._told.items())
        field.choices = [("", ""), *labels]
        self._start_from(self.student.submissions.order_by("pk").last())

    def _start_from(self, earlier: Submission | None) -> None:
        """One that was returned, or still waits, only needs correcting."""
        if earlier and earlier.state in (SubmissionState.RETURNED, SubmissionState.SUBMITTED):
            self.initial.update(forms.model_to_dict(earlier, self.fields))
            self.initial["told"] = (
                f"destination-{earlier.destination_id}"
                if earlier.destination_id
                else f"class-{earlier.stated_class_id}"
            )
            if earlier.monthly_salary is not None and earlier.monthly_salary.is_integer():
                self.initial["monthly_salary"] = int(earlier.monthly_salary)
            if earlier.state == SubmissionState.RETURNED:
                self.facts = [
                    (gettext("Returned by"), earlier.reviewed_by),
                    (gettext("Reason"), earlier.reason),
                ]

    def clean_reported_on(self) -> date:
        return review.in_their_time(self.cleaned_data["reported_on"], self.students)

    def clean(self) -> None:
        if not self.errors:
            told = dict(self.cleaned_data)
            self.submission = Submission(
                student=self.student, **self._told[told.pop("told")], **told
            )
            try:
                review.check_agrees(self.submission)
            except ValidationError as error:
                self.add_error("told", error)

    def apply(self) -> str:
        review.submit(submission=self.submission, by=self.by)
        if self.submission.state == SubmissionState.SUBMITTED:
            return gettext("The outcome is submitted. It counts once an admin approves it.")
        if self.student.outcomes.filter(reported_on__gt=self.submission.reported_on).exists():
            return gettext("The outcome is recorded, but a later report still counts.")
        return gettext("The outcome is recorded.")
