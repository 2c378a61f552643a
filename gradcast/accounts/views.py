"""What people do with their own accounts."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils import translation
from django.utils.translation import gettext, gettext_noop
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from gradcast.accounts.access import account_of, for_office
from gradcast.accounts.forms import ForgottenPasswordForm, ProfileForm, SignInForm
from gradcast.accounts.lockout import unlock
from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.rate_limits import seconds_to_wait
from gradcast.spelling import fold

_LINKS_IN_AN_HOUR = 5


class SignIn(views.LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(
            has_single_sign_on=bool(settings.OIDC_ISSUER),
            takes_passwords=settings.TAKES_PASSWORDS,
            **context,
        )

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not settings.TAKES_PASSWORDS:
            raise PermissionDenied
        return super().post(request, *args, **kwargs)


class ChangePassword(views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("home")

    def form_valid(self, form: Any) -> HttpResponse:
        audit(form.user, gettext_noop("Changed their password"))
        messages.success(self.request, gettext("Your password is changed."))
        return super().form_valid(form)


class ForgottenPassword(views.PasswordResetView):
    form_class = ForgottenPasswordForm
    template_name = "accounts/forgotten.html"
    subject_template_name = "accounts/reset_subject.txt"
    email_template_name = "accounts/reset_mail.txt"
    success_url = reverse_lazy("sign-in")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(sends_mail=settings.SENDS_MAIL, **context)

    def form_valid(self, form: Any) -> HttpResponse:
        if not settings.SENDS_MAIL:
            return self.form_invalid(form)
        messages.info(
            self.request, gettext("If an account has that address, a link is on its way.")
        )
        if seconds_to_wait(f"reset {fold(form.cleaned_data['email'])}", _LINKS_IN_AN_HOUR, 3600):
            return redirect("sign-in")
        return super().form_valid(form)


class SetPassword(views.PasswordResetConfirmView):
    template_name = "accounts/set_password.html"
    success_url = reverse_lazy("sign-in")

    def form_valid(self, form: Any) -> HttpResponse:
        audit(form.user, gettext_noop("Set a new password by a link"))
        unlock(form.user.username)
        messages.success(self.request, gettext("Your password is set. Sign in with it."))
        return super().form_valid(form)


@login_not_required
@require_POST
def choose_language(request: HttpRequest) -> HttpResponse:
    language = request.POST.get("language")
    if request.user.is_authenticated and language in dict(settings.LANGUAGES):
        Account.objects.filter(pk=request.user.pk).update(language=language)
    return set_language(request)


@for_office
def profile(request: HttpRequest) -> HttpResponse:
    # A copy, so that a refused form leaves the page's own account alone.
    account = Account.objects.get(pk=account_of(request).pk)
    form = ProfileForm(request.POST or None, instance=account)
    if not form.is_valid():
        context = {"form": form, "sends_mail": settings.SENDS_MAIL}
        return render(request, "accounts/profile.html", context)
    form.save()
    if "email" in form.changed_data:
        audit(account, gettext_noop("Changed their email address"))
    with translation.override(account.language or translation.get_language()):
        messages.success(request, gettext("Saved."))
    return redirect("profile")
