import os
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.test import Client
from django.utils import translation
from hypothesis import HealthCheck, settings

from gradcast.models import Account

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def need(found, what):
    """What a machine lacks skips its tests, except in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed.")
    return found


@pytest.fixture
def lightgbm():
    try:
        return import_module("lightgbm")
    except OSError:
        return need(None, "OpenMP, which LightGBM needs,")


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("GRADCAST_REFERENCE_DATA")
    if not folder:
        pytest.skip("GRADCAST_REFERENCE_DATA does not name the folder of reference data.")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def new_installation(django_db_setup, django_db_blocker):
    """The rows of each table, as migrating leaves them."""
    with django_db_blocker.unblock(), connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA journal_mode=WAL")
        rows = {}
        for table in connection.introspection.django_table_names():
            cursor.execute(f"SELECT * FROM {table}")
            rows[table] = ([column[0] for column in cursor.description], cursor.fetchall())
        return rows


@pytest.fixture
def transactional_db(new_installation, django_db_blocker):
    """Stands in for pytest-django's, which loads the defaults anew and is many times slower."""
    with django_db_blocker.unblock():
        yield
        with transaction.atomic(), connection.cursor() as cursor:
            for table, (columns, rows) in new_installation.items():
                cursor.execute(f"DELETE FROM {table}")
                names = ", ".join(map(connection.ops.quote_name, columns))
                marks = ", ".join(["%s"] * len(columns))
                cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks})", rows)


@pytest.fixture
def office(transactional_db):
    """An empty installation. Transactions are real, as runs need them to be."""
    yield
    translation.deactivate()


@pytest.fixture
def cast(office):
    """An admin, two counsellors and an API account, each with a browser and an API client."""
    roles = {"admin": "admin", "owner": "counsellor", "teammate": "counsellor", "robot": "api"}
    people = {}
    for name, role in roles.items():
        account = Account.objects.create_user(name, "a-password-for-tests", role=role)
        browser = Client()
        browser.force_login(account)
        api = Client(headers={"Authorization": f"Token {account.issue_token()}"})
        people[name] = SimpleNamespace(account=account, browser=browser, api=api)
    return SimpleNamespace(**people)
