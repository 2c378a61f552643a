import os
import secrets
from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from gradcast.accounts.models import Account, Role
from gradcast.commands import GradcastCommand
from gradcast.errors import RefusalError


class Command(GradcastCommand):
    help = (
        "Make an account. Its password is GRADCAST_PASSWORD, or else a random one that is "
        "printed. The last line printed is its API token."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--role", required=True, choices=Role.values)

    def handle(self, *, name: str, role: str, **options: Any) -> None:
        chosen = os.environ.get("GRADCAST_PASSWORD")
        password = None if role == Role.API else chosen or secrets.token_urlsafe(12)
        try:
            if password:
                validate_password(password)
            account = Account.objects.create_user(name, password, role=role)
        except ValidationError as error:
            raise RefusalError(" ".join(error.messages)) from None
        self.stdout.write(f"Made the {role} account {account.username}.")
        if password and not chosen:
            self.stdout.write(f"Password: {password}")
        self.stdout.write("API token, shown only now:")
        self.stdout.write(account.issue_token())
