from collections.abc import Iterator
from typing import Any

from django import forms
from django.apps import apps
from django.contrib.auth import forms as auth_forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gradcast.accounts.models import Account, Role
from gradcast.forms import DayInput


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = auth_forms.AuthenticationForm.error_messages | {
        "invalid_login": _("The name or password is wrong.")
    }

    def confirm_login_allowed(self, user: Account) -> None:
        if not user.is_in_office:
            raise ValidationError(gettext("API accounts use their token and cannot sign in here."))


class ForgottenPasswordForm(auth_forms.PasswordResetForm):
    def get_users(self, email: str) -> Iterator[Any]:
        # Those who were invited and never set a password are included.
        people = Account.objects.people()
        return iter(people.filter(email__iexact=email))


class ProfileForm(forms.ModelForm):
    password = forms.CharField(
        label=_("Your password"),
        help_text=_("Needed only to change the address, since a reset link goes there."),
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )
    field_order = ["language", "wants_digest", "email"]

    class Meta:
        model = Account
        fields = ["language", "wants_digest", "email"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        language: Any = self.fields["language"]
        language.choices = [("", _("As the browser asks")), *language.choices[1:]]
        if not self.instance.counsels:
            del self.fields["wants_digest"]

    def clean_password(self) -> None:
        typed = self.cleaned_data["password"]
        if "email" in self.changed_data and not self.instance.check_password(typed):
            raise ValidationError(gettext("Type your password to change the address."))


class AccountForm(forms.ModelForm):
    colleges: Any = forms.ModelMultipleChoiceField(
        None,
        label=_("Only these colleges"),
        help_text=_("With none ticked it reaches all. A counsellor reaches their caseload."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta:
        model = Account
        fields = ["username", "email", "role", "is_active"]
        help_texts = {
            "username": _("What they sign in with, and what the roster's counsellor column says."),
            "is_active": _("An inactive account cannot sign in, and its tokens do not work."),
        }

    def __init__(self, data: Any, account: Account, by: Account) -> None:
        initial = {"colleges": account.college_ids if account.pk else []}
        super().__init__(data, instance=account, initial=initial)
        colleges: Any = self.fields["colleges"]
        colleges.queryset = apps.get_model("graduates.College").objects.all()
        # Nobody can take their own rights away, so there is always an admin of all colleges.
        if account == by:
            for name in ("role", "is_active", "colleges"):
                del self.fields[name]

    def clean_role(self) -> str:
        role: str = self.cleaned_data["role"]
        has_caseload = self.instance.pk and self.instance.caseload.exists()
        if has_caseload and not Account(role=role).counsels:
            raise ValidationError(gettext("Hand this account's caseload over first."))
        return role

    def clean_colleges(self) -> list[Any]:
        colleges = list(self.cleaned_data["colleges"])
        if colleges and self.cleaned_data.get("role") == Role.COUNSELLOR:
            raise ValidationError(
                gettext("A counsellor reaches their caseload, whichever its colleges.")
            )
        return colleges

    def save(self, commit: bool = True) -> Account:
        if not self.instance.pk:
            self.instance.set_unusable_password()
        account: Account = super().save()
        # An account whose colleges were all deleted stays limited, to nothing.
        if "colleges" in self.changed_data or account.role == Role.COUNSELLOR:
            account.limit_to(self.cleaned_data["colleges"] or None)
        return account


class AuditFilter(forms.Form):
    actor = forms.CharField(label=_("Account"), required=False)
    student_number = forms.CharField(label=_("Student ID"), required=False)
    action = forms.ChoiceField(label=_("Action"), required=False)
    at__date__gte = forms.DateField(label=_("First day"), required=False, widget=DayInput)
    at__date__lte = forms.DateField(label=_("Last day"), required=False, widget=DayInput)
