"""An action is a form that does one thing to a student, or to a selection of them."""

from typing import Any, ClassVar

from django import forms
from django.http import HttpResponseBase
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy

from gradcast.accounts.models import Account
from graduates.models import Student
from graduates.models.students import StudentQuerySet


class Action(forms.Form):
    title: ClassVar[Promise]
    button: ClassVar[Promise] = gettext_lazy("Save")
    explanation: ClassVar[Promise | str] = ""
    # The property of an Account that allows it.
    right: ClassVar[str] = "is_admin"
    takes_many: ClassVar[bool] = False
    cannot_be_undone: ClassVar[bool] = False
    do_not_call_in_templates = True

    def __init__(
        self, data: Any, students: StudentQuerySet, by: Account, student: Student | None = None
    ) -> None:
        """`student` is the only one of `students`, where the action is not for a selection."""
        super().__init__(data, label_suffix="", auto_id="action-%s")
        self.students, self.by, self._student = students, by, student
        # Labels and values to show under the student's name. Empty values are left out.
        self.facts: list[tuple[str, str]] = []
        self.prepare()

    @property
    def is_for_one(self) -> bool:
        return self._student is not None

    @property
    def student(self) -> Student:
        assert self._student
        return self._student

    def prepare(self) -> None:
        """Fit the fields to the student and the account."""

    def apply(self) -> str | HttpResponseBase:
        """Do it, and return what to tell the user or where to send them."""
        raise NotImplementedError
