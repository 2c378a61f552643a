"""The product's settings, pointed away from any real installation.

The suite runs on SQLite, or with GRADCAST_TEST_POSTGRES=1 on a PostgreSQL server of its own.
"""

import atexit
import os
import tempfile
from contextlib import ExitStack

from tests.servers import Postgres

_cleanup = ExitStack()
atexit.register(_cleanup.close)
for _name in ("DATABASE_URL", "REDIS_URL", "GRADCAST_HTTPS", "GRADCAST_TIME_ZONE"):
    os.environ.pop(_name, None)
os.environ["GRADCAST_HOME"] = _cleanup.enter_context(tempfile.TemporaryDirectory())
if os.environ.get("GRADCAST_TEST_POSTGRES"):
    os.environ["DATABASE_URL"] = _cleanup.enter_context(Postgres()).url()

from gradcast.settings import *  # noqa: E402, F403
from gradcast.settings import DATABASES, HOME  # noqa: E402

if "DATABASE_URL" not in os.environ:
    # A file, because a run's heartbeat has a connection of its own.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += ";PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
