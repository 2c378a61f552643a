import gc
import os
import socket
from email import message_from_bytes, policy
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from django.utils import translation
from hypothesis import HealthCheck, settings

from gradcast.models import Account
from graduates.models import College
from tests.actions import bring, bring_history
from tests.busy_office import make_busy
from tests.fuzzing import EFFORT
from tests.servers import free_port

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False)
settings.load_profile("long" if EFFORT > 1 else "seeded")


def pytest_collection_finish():
    # As in gradcast.wsgi: every full collection would otherwise walk all the libraries' objects.
    gc.freeze()
    gc.set_threshold(20_000)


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
def reinstall(new_installation):
    def restore():
        with transaction.atomic(), connection.cursor() as cursor:
            for table, (columns, rows) in new_installation.items():
                cursor.execute(f"SELECT * FROM {table} LIMIT {len(rows) + 1}")
                if cursor.fetchall() == rows:
                    continue
                cursor.execute(f"DELETE FROM {table}")
                names = ", ".join(map(connection.ops.quote_name, columns))
                marks = ", ".join(["%s"] * len(columns))
                if rows:
                    cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks})", rows)

    return restore


@pytest.fixture
def transactional_db(reinstall, django_db_blocker):
    """Stands in for pytest-django's, which loads the defaults anew and is many times slower."""
    with django_db_blocker.unblock():
        yield
        reinstall()


@pytest.fixture
def office(transactional_db):
    """An empty installation. Transactions are real, as runs need them to be."""
    yield
    translation.deactivate()
    cache.clear()


@pytest.fixture
def cast(office):
    """Accounts of every role, each with a browser and an API client. The dean has no college."""
    roles = {"admin": "admin", "owner": "counsellor", "teammate": "counsellor", "robot": "api"}
    roles |= {"viewer": "viewer", "dean": "admin"}
    people = {}
    for name, role in roles.items():
        account = Account.objects.create_user(name, "a-password-for-tests", role=role)
        browser = Client()
        browser.force_login(account)
        api = Client(headers={"Authorization": f"Token {account.issue_token()}"})
        people[name] = SimpleNamespace(account=account, browser=browser, api=api)
    people["dean"].account.limit_to([])
    return SimpleNamespace(**people)


@pytest.fixture
def colleges(cast):
    """The history, with N1 and N3 in the owner's caseload and the dean's college, Law."""
    bring_history()
    lines = ["N1,Law,owner", "N2,Arts,teammate", "N3,Law,owner", "N4,Arts,teammate"]
    bring("graduates", "\n".join(["student_id,college,counsellor", *lines]))
    cast.dean.account.limit_to([College.objects.get(name="Law")])


@pytest.fixture
def busy(cast, colleges):
    make_busy(cast)


@pytest.fixture
def offline(monkeypatch):
    """Whatever a generated input asks for, Python looks up no name and connects to nothing."""

    def refuse(*arguments, **_):
        pytest.fail(f"Something tried to reach the network: {arguments}")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


@pytest.fixture
def stopped_clock(monkeypatch):
    """For rate limits: it stays 20 seconds into a minute."""
    monkeypatch.setattr("gradcast.rate_limits.time", SimpleNamespace(time=lambda: 7_220))


@pytest.fixture
def mailbox(settings):
    """The messages that a real mail server has received."""
    received = []

    class Keeper:
        async def handle_DATA(self, server, session, envelope):
            received.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    server = Controller(Keeper(), hostname="127.0.0.1", port=free_port())
    server.start()
    settings.SENDS_MAIL, settings.SITE_URL = True, "https://careers.example.edu"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    yield received
    server.stop()
