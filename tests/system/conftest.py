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


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory):
    """Migrating takes seconds, so it is done once for each way to run, and copied."""
    with Deployment(tmp_path_factory.mktemp("migrated")) as site:
        site.run("export_records", "graduates")
        return site.home


@pytest.fixture(scope="session")
def migrated_settings(tmp_path_factory, postgres):
    settings = production_settings(postgres.new_database(), "")
    with Deployment(tmp_path_factory.mktemp("migrated"), **settings) as site:
        site.start_services("migrate")
        assert site.processes["migrate"].wait() == 0
    return settings


@pytest.fixture
def never_run(tmp_path):
    """Embedded, with nothing in its data folder."""
    with Deployment(tmp_path / "home", **LEASE) as site:
        yield site


@pytest.fixture
def embedded(never_run, migrated_folder):
    shutil.copytree(migrated_folder, never_run.home, dirs_exist_ok=True)
    return never_run


@pytest.fixture
def production(tmp_path, postgres, redis, migrated_settings):
    """docker-compose.yml's services, without the containers."""
    database = postgres.new_database(like=migrated_settings["DATABASE_URL"])
    settings = migrated_settings | {"DATABASE_URL": database, "REDIS_URL": redis.url}
    with Deployment(tmp_path / "home", **settings, **LEASE) as site:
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

    # The first is Chromium without its own windows, which are most of the cost of a page.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    chromium = need(next(filter(None, map(shutil.which, names)), None), "Chromium")
    with sync_playwright() as playwright:
        # Without a graphics card, Chromium would spend more on imitating one than on the pages.
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(reduced_motion="reduce")
        page.set_default_timeout(60_000)
        faults = []
        page.on("pageerror", faults.append)
        page.on(
            "console", lambda each: "Content Security" in each.text and faults.append(each.text)
        )
        page.on("response", lambda each: each.status >= 400 and faults.append(each.url))
        yield page
        assert faults == []
