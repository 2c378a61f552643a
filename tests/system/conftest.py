"""Real servers, workers and a real browser."""

import shutil

import pytest

from tests.conftest import need
from tests.deployment import Deployment, production_settings
from tests.servers import Postgres, Redis

LEASE = {"GRADCAST_LEASE_SECONDS": "8"}


@pytest.fixture(scope="session")
def postgres():
    need(Postgres.programs(), "PostgreSQL's server")
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    need(shutil.which("redis-server"), "Redis")
    with Redis() as server:
        yield server


@pytest.fixture
def embedded(tmp_path):
    with Deployment(tmp_path / "home", **LEASE) as site:
        yield site


@pytest.fixture
def production(tmp_path, postgres, redis):
    """docker-compose.yml's services, without the containers."""
    settings = production_settings(postgres.new_database(), redis.url)
    with Deployment(tmp_path / "home", **settings, **LEASE) as site:
        site.start_services("migrate")
        assert site.processes["migrate"].wait() == 0
        yield site


@pytest.fixture(params=["embedded", "production"])
def site(request):
    """Either way to run, started, with an admin."""
    site = request.getfixturevalue(request.param)
    site.make_admin()
    if request.param == "embedded":
        site.serve()
    else:
        site.start_services("worker", "scheduler", "web")
    return site


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    chromium = need(next(filter(None, map(shutil.which, names)), None), "Chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(60_000)
        faults = []
        page.on("pageerror", faults.append)
        page.on("response", lambda each: each.status >= 400 and faults.append(each.url))
        yield page
        assert faults == []
