import os
import secrets
from argparse import ArgumentParser
from typing import Any

from django.apps import apps
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext_noop

from gradcast.accounts.models import Account, Role
from gradcast.audit import audit
from gradcast.commands import GradcastCommand
from gradcast.errors import RefusalError
from gradcast.spelling import fold


def _colleges(names: list[str], role: str) -> list[Any]:
    if role == Role.COUNSELLOR:
        raise RefusalError("A counsellor reaches their caseload, whichever its colleges.")
    known = {fold(each.name): each for each in apps.get_model("graduates.College").objects.all()}
    for name in names:
        if fold(name) not in known:
            raise RefusalError(f"There is no college “{name}”. Import its students first.")
    return [known[fold(name)] for name in names]


class Command(GradcastCommand):
    help = (
        "Make an account. Its password is GRADCAST_PASSWORD, or else a random one that is "
        "printed. The last line printed is its API token."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--role", required=True, choices=Role.values)
        parser.add_argument("--email", default="", help="for password resets and the digest")
        parser.add_argument(
            "--college", action="append", help="reach only this college; may be given again"
        )

    def handle(
        self, *, name: str, role: str, email: str, college: list[str] | None, **options: Any
    ) -> None:
        colleges = college and _colleges(college, role)
        chosen = os.environ.get("GRADCAST_PASSWORD")
        password = None if role == Role.API else chosen or secrets.token_urlsafe(12)
        try:
            if password:
                validate_password(password)
            with transaction.atomic():
                account = Account.objects.create_user(name, password, role=role, email=email)
                account.limit_to(colleges or None)
                audit(None, gettext_noop("Made an account"), account.description)
        except ValidationError as error:
            raise RefusalError(" ".join(error.messages)) from None
        self.stdout.write(f"Made the {role} account {account.username}.")
        if password and not chosen:
            self.stdout.write(f"Password: {password}")
        self.stdout.write("API token, shown only now:")
        self.stdout.write(account.issue_token())
