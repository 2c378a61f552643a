from django.contrib.auth.views import LogoutView
from django.urls import path

from gradcast.accounts import audit_page, managing, single_sign_on, views

urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-in/provider/", single_sign_on.begin, name="begin-sign-on"),
    path("sign-in/provider/done/", single_sign_on.finish, name="finish-sign-on"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("language/", views.choose_language, name="language"),
    path("profile/", views.profile, name="profile"),
    path("password/", views.ChangePassword.as_view(), name="change-password"),
    path("password/forgotten/", views.ForgottenPassword.as_view(), name="forgotten-password"),
    path("password/set/<uidb64>/<token>/", views.SetPassword.as_view(), name="set-password"),
    path("office/accounts/", managing.account_list, name="accounts"),
    path("office/accounts/new/", managing.edit_account, name="new-account"),
    path("office/accounts/<int:pk>/", managing.edit_account, name="account"),
    path("office/accounts/<int:pk>/link/", managing.password_link, name="password-link"),
    path("office/accounts/<int:pk>/token/", managing.issue_token, name="issue-token"),
    path("office/tokens/<int:pk>/revoke/", managing.revoke_token, name="revoke-token"),
    path("office/audit/", audit_page.audit_log, name="audit"),
]
