import hashlib
import secrets
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower


class Role(models.TextChoices):
    ADMIN = "admin", "Admin"
    COUNSELLOR = "counsellor", "Counsellor"
    API = "api", "API client"


class AccountManager(BaseUserManager["Account"]):
    def get_by_natural_key(self, username: str | None) -> "Account":
        return self.get(username__iexact=username)

    def create_user(self, username: str, password: str | None = None, *, role: str) -> "Account":
        account = self.model(username=username, role=role)
        account.set_password(password)
        account.full_clean()
        account.save()
        return account

    def create_superuser(self, username: str, password: str | None = None) -> "Account":
        return self.create_user(username, password, role=Role.ADMIN)


class Account(AbstractBaseUser):
    """Someone, or some program, who signs in. The role is the only source of rights."""

    username = models.CharField(
        "name", max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    role = models.CharField(max_length=20, choices=Role)
    is_active = models.BooleanField("active", default=True)

    objects: ClassVar[AccountManager] = AccountManager()
    USERNAME_FIELD = "username"

    class Meta:
        ordering = ["username"]
        constraints = [
            models.CheckConstraint(name="account_role", condition=models.Q(role__in=Role.values)),
            models.UniqueConstraint(
                Lower("username"),
                name="account_name_in_any_case",
                violation_error_message="An account with this name already exists.",
            ),
        ]

    @property
    def is_admin(self) -> bool:
        return self.is_active and self.role == Role.ADMIN

    # The Django admin asks these three.
    is_staff = is_admin

    def has_perm(self, perm: str, obj: Any = None) -> bool:
        return self.is_admin

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_admin

    def issue_token(self) -> str:
        """Make an API token. It is shown once: only its hash is stored."""
        key = secrets.token_hex(20)
        Token.objects.create(account=self, digest=Token.digest_of(key))
        return key


class Token(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"Token of {self.account}, made {self.created_at:%Y-%m-%d %H:%M}"

    @staticmethod
    def digest_of(key: str) -> str:
        return hashlib.sha256(key.encode()).hexdigest()
