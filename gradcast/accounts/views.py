from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.urls import reverse_lazy

from gradcast.accounts.access import OFFICE_ROLES
from gradcast.accounts.models import Account


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "The name or password is wrong."
    }

    def confirm_login_allowed(self, user: Account) -> None:
        if user.role not in OFFICE_ROLES:
            raise ValidationError("API accounts use their token and cannot sign in here.")


class SignIn(views.LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"


class ChangePassword(views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("dashboard")

    def form_valid(self, form: PasswordChangeForm) -> HttpResponse:
        messages.success(self.request, "Your password is changed.")
        return super().form_valid(form)
