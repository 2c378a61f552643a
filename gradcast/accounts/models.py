import hashlib
import secrets
from functools import cached_property
from typing import Any, ClassVar

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from gradcast.phrase_fields import phrase_of
from gradcast.phrases import listed


class Role(models.TextChoices):
    ADMIN = "admin", _("Admin")
    COUNSELLOR = "counsellor", _("Counsellor")
    VIEWER = "viewer", _("Viewer")
    API = "api", _("API client")


# Those who can have a caseload.
COUNSELLING_ROLES = (Role.ADMIN, Role.COUNSELLOR)


class AccountManager(BaseUserManager["Account"]):
    def get_by_natural_key(self, username: str | None) -> "Account":
        return self.get(username__iexact=username)

    def people(self) -> "models.QuerySet[Account]":
        """Those who can sign in."""
        return self.filter(is_active=True).exclude(role=Role.API)

    def counselling(self) -> "models.QuerySet[Account]":
        return self.filter(role__in=COUNSELLING_ROLES, is_active=True)

    def create_user(
        self, username: str, password: str | None = None, *, role: str, email: str = ""
    ) -> "Account":
        account = self.model(username=username, role=role, email=email)
        account.set_password(password)
        account.full_clean()
        account.save()
        return account

    def create_superuser(self, username: str, password: str | None = None) -> "Account":
        return self.create_user(username, password, role=Role.ADMIN)


class Account(AbstractBaseUser):
    """Someone, or some program, who signs in. Its role says what it may do."""

    username = models.CharField(
        pgettext_lazy("of an account", "name"),
        max_length=150,
        unique=True,
        validators=[UnicodeUsernameValidator()],
    )
    role = models.CharField(_("role"), max_length=20, choices=Role)
    is_active = models.BooleanField(_("active"), default=True)
    email = models.EmailField(_("email"), blank=True)
    language = models.CharField(
        _("language"), max_length=10, choices=settings.LANGUAGES, blank=True
    )
    wants_digest = models.BooleanField(_("send me a digest each Monday"), default=True)
    digest_sent_on = models.DateField(null=True, editable=False)
    # Since when it has been limited to its present `colleges`. An empty list of colleges
    # cannot stand for "all", or deleting a college would widen the account's reach.
    limited_at = models.DateTimeField(null=True, editable=False)
    colleges: Any

    objects: ClassVar[AccountManager] = AccountManager()
    USERNAME_FIELD = "username"

    class Meta:
        ordering = ["username"]
        constraints = [
            models.CheckConstraint(name="account_role", condition=models.Q(role__in=Role.values)),
            models.UniqueConstraint(
                Lower("username"),
                name="account_name_in_any_case",
                violation_error_message=_("An account with this name already exists."),
            ),
        ]

    @property
    def is_admin(self) -> bool:
        return self.is_active and self.role == Role.ADMIN

    @property
    def is_full_admin(self) -> bool:
        """What bears on every college, such as rules, models and accounts, is theirs alone."""
        return self.is_admin and not self.limited_at

    @property
    def counsels(self) -> bool:
        return self.role in COUNSELLING_ROLES

    @property
    def is_in_office(self) -> bool:
        return self.role != Role.API

    @property
    def reaches_everyone(self) -> bool:
        return self.role != Role.COUNSELLOR and not self.limited_at

    @cached_property
    def college_ids(self) -> list[int]:
        return list(self.colleges.order_by().values_list("pk", flat=True))

    @cached_property
    def caseload_ids(self) -> list[int]:
        """The counsellors whose students it reaches, itself included."""
        return [self.pk, *self.shares_held.values_list("owner", flat=True)]

    @property
    def description(self) -> str:
        """Its name, role and colleges, for the audit log."""
        colleges = self.colleges.values_list("name", flat=True)
        return listed(self.username, phrase_of(Role(self.role).label), *colleges)

    def limit_to(self, colleges: list[Any] | None) -> None:
        """None lifts the limit."""
        self.colleges.set(colleges or [])
        self.limited_at = None if colleges is None else timezone.now()
        self.save(update_fields=["limited_at"])
        vars(self).pop("college_ids", None)

    # The Django admin asks these three.
    is_staff = is_full_admin

    def has_perm(self, perm: str, obj: Any = None) -> bool:
        return self.is_full_admin

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_full_admin

    def issue_token(self) -> str:
        """Make an API token. It is shown once: only its hash is stored."""
        key = secrets.token_hex(20)
        Token.objects.create(account=self, digest=Token.digest_of(key))
        return key


class Token(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Token of {self.account}, made {self.created_at:%Y-%m-%d %H:%M}"

    @staticmethod
    def digest_of(key: str) -> str:
        return hashlib.sha256(key.encode()).hexdigest()
